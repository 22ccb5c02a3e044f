// A database connection pool that hands each returned connection straight to the client who has waited longest.
// Every borrow arms a leak timer, which is cancelled when the connection comes back in time.
#include <juc/juc.hpp>

#include "Java.hpp"

#include <atomic>
#include <memory>

using namespace juc;

constexpr std::int64_t PATIENT = 60'000;

struct Connection {
    const int id;
    int queries = 0;  // unguarded: only its borrower touches it
    ScheduledFuture<bool> leakTimer;

    explicit Connection(int id) : id(id) {}
};

struct ConnectionPool {
    LinkedBlockingQueue<std::shared_ptr<Connection>> idle;
    SynchronousQueue<std::shared_ptr<Connection>> handOff{true};
    std::atomic<int> balance = 0;  // idle connections, or minus the number of waiters
    LinkedBlockingQueue<std::string> leaks;
    ScheduledThreadPoolExecutor timers{1};  // last, so that its tasks end before the members that they use

    explicit ConnectionPool(int size) {
        timers.setRemoveOnCancelPolicy(true);
        for (int id = 1; id <= size; id++) {
            idle.add(make<Connection>(id));
        }
        balance = size;
    }

    // A client that starts to wait is owed a connection, so clients must not be interrupted.
    std::shared_ptr<Connection> borrow(const std::string& client, std::int64_t leakMillis) {
        auto connection = balance-- > 0 ? idle.take() : handOff.take();
        connection->leakTimer =
            timers.schedule([this, client] { return leaks.add(client); }, leakMillis, TimeUnit::MILLISECONDS);
        return connection;
    }

    // Returns false if the connection had already been reported as leaked.
    bool release(const std::shared_ptr<Connection>& connection) {
        bool inTime = connection->leakTimer.cancel(false);
        if (balance++ < 0) {
            handOff.put(connection);
        } else {
            idle.add(connection);
        }
        return inTime;
    }

    std::string status() const {
        return concat({"idle=", idle.size(), " timers=", timers.getQueue().size(), " unread leaks=", leaks.size()});
    }
};

void steadyTraffic(ConnectionPool& pool) {
    Callable<int> client = [&pool] {
        int inTime = 0;
        for (int i = 0; i < 5'000; i++) {
            auto connection = pool.borrow("web", PATIENT);
            connection->queries++;
            if (pool.release(connection)) inTime++;
        }
        return inTime;
    };
    auto clients = Executors::newFixedThreadPool(4);
    int cancelled = 0;
    for (const Future<int>& result : clients->invokeAll<int>({client, client, client, client})) {
        cancelled += result.get();
    }
    clients->shutdown();
    println({"timers cancelled by four clients: ", cancelled, ", ", pool.status()});
}

void queueForOneConnection(ConnectionPool& pool, const std::shared_ptr<Connection>& held) {
    std::vector<std::string> servedOrder;  // guarded by the one connection that is passed along
    std::vector<Thread> waiters;
    for (const char* name : {"search", "billing", "mail", "audit"}) {
        Thread waiter(FutureTask([&, name] {
                          auto connection = pool.borrow(name, PATIENT);
                          servedOrder.emplace_back(name);
                          return pool.release(connection);
                      }),
                      name);
        waiters.push_back(waiter);
        waiter.start();
        while (waiter.getState() != Thread::State::WAITING) {
            Thread::sleep(1);
        }
    }
    println({"waiting: ", -pool.balance, ", hand-off size: ", pool.handOff.size()});
    pool.release(held);
    for (const Thread& waiter : waiters) {
        waiter.join();
    }
    println({"served in order: ", servedOrder});
}

int main() {
    ConnectionPool pool(2);
    steadyTraffic(pool);

    auto held = pool.borrow("migration", PATIENT);
    auto forgotten = pool.borrow("export", 30);
    println({"queries on connections 1 and 2: ", held->queries + forgotten->queries,
             ", distinct=", held->id != forgotten->id});
    forgotten->leakTimer.get();
    println({"leak reported: ", pool.leaks.take(), ", ", pool.status()});
    println({"hand-off with nobody waiting: ", pool.handOff.offer(held)});

    queueForOneConnection(pool, held);
    println({"export returned in time: ", pool.release(forgotten), ", ", pool.status()});
    pool.timers.shutdown();
    println({"no timer holds up shutdown: ", pool.timers.awaitTermination(10, TimeUnit::SECONDS)});
}
