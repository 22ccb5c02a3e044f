// A broker that answers "busy" to requests which have waited too long, instead of serving them late.
// A sweeper shares the work queue with the pool; whichever side takes a request out is the one to answer it.
#include <juc/juc.hpp>

#include "Java.hpp"

#include <atomic>
#include <functional>
#include <memory>

using namespace juc;

constexpr int WINDOW = 1'000;  // requests that a client may leave unanswered

using Client = std::function<void(int id, bool served)>;

struct Request {
    int id;
    std::int64_t deadline;
    Client client;

    Request(int id, std::int64_t deadline, Client client) : id(id), deadline(deadline), client(std::move(client)) {}

    void run() const { client(id, true); }
};

// Sheds from the head, and stops at the first task that is still in time or is not a request.
int sweep(BlockingQueue<Runnable>& queue, std::int64_t now) {
    int shed = 0;
    while (std::optional<Runnable> head = queue.peek()) {
        const Request* request = head->as<Request>();  // the handle keeps it alive, even if a worker takes it
        if (!request || request->deadline >= now) break;
        if (queue.remove(*head)) {
            request->client(request->id, false);
            shed++;
        }
    }
    return shed;
}

std::shared_ptr<ThreadPoolExecutor> stalledPool(int workers, const ThreadPoolExecutor::Queue& queue,
                                                Semaphore& disk) {
    auto pool = make<ThreadPoolExecutor>(workers, workers, 0, TimeUnit::SECONDS, queue);
    for (int i = 0; i < workers; i++) {
        pool->execute([&disk] { disk.acquireUninterruptibly(); });
    }
    return pool;
}

void shedBehindStalledWorker() {
    auto queue = make<LinkedBlockingQueue<Runnable>>();
    Semaphore disk(0);
    std::vector<int> served;
    std::vector<int> busy;
    // A pool's destructor waits for its tasks, so it is declared after the locals that they use.
    auto pool = stalledPool(1, queue, disk);
    Client client = [&](int id, bool wasServed) { (wasServed ? served : busy).push_back(id); };

    std::vector<std::shared_ptr<Request>> requests;
    for (int id = 0; id < 10; id++) {
        if (id == 7) pool->execute([] { println({"checkpoint ran ahead of the remaining requests"}); });
        requests.push_back(make<Request>(id, 55 + 10 * id, client));
        pool->execute(requests.back());
    }
    for (std::int64_t now : {50, 100, 500}) {
        int shed = sweep(*queue, now);
        println({"time ", now, ": shed=", shed, " queue=", queue->size(), " busy=", busy});
    }
    const auto& withdrawn = requests[8];
    println({"withdraw request 8: look-alike=", pool->remove(make<Request>(8, withdrawn->deadline, client)),
             " itself=", pool->remove(withdrawn), " again=", pool->remove(withdrawn)});

    disk.release();
    pool->shutdown();
    pool->awaitTermination(10, TimeUnit::SECONDS);
    println({"served ", served, ", tasks completed ", pool->getCompletedTaskCount()});
}

void raceSweeperAgainstWorkers(int total, int workers) {
    auto queue = make<LinkedBlockingQueue<Runnable>>();
    Semaphore disk(0);
    std::vector<std::atomic<int>> answers(static_cast<std::size_t>(total));
    std::atomic<int> served = 0;
    std::atomic<int> shed = 0;
    Semaphore window(WINDOW);
    auto pool = stalledPool(workers, queue, disk);
    Client client = [&](int id, bool wasServed) {
        ++answers[static_cast<std::size_t>(id)];
        if (wasServed) {
            ++served;
        } else if (++shed == 1) {
            disk.release(workers);  // the workers join in from here
        }
        window.release();
    };
    Thread sweeper(
        [&] {
            while (!Thread::interrupted()) {
                if (sweep(*queue, 100) == 0) Thread::yield();
            }
        },
        "sweeper");
    sweeper.start();

    for (int id = 0; id < total; id++) {
        window.acquire();
        pool->execute(Request(id, id % 100 == 99 ? 200 : 0, client));  // one in a hundred is in time
    }
    window.acquire(WINDOW);
    sweeper.interrupt();
    sweeper.join();
    pool->shutdown();
    pool->awaitTermination(10, TimeUnit::SECONDS);

    int answeredOnce = 0;
    for (const std::atomic<int>& count : answers) {
        if (count == 1) answeredOnce++;
    }
    println({"race: answered exactly once ", answeredOnce, " of ", total});
    println({"race: served + shed = ", served + shed, ", some shed=", shed > 0,
             ", at least 1% served=", served >= total / 100});
    println({"race: the pool counted only what it ran: ", pool->getCompletedTaskCount() == served + workers});
}

int main() {
    shedBehindStalledWorker();
    raceSweeperAgainstWorkers(50'000, 4);
}
