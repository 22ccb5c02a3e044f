// An asynchronous log writer that pauses while its file is rotated, and tags each line with its submitter's trace.
// Its buffer is bounded: when it is full, the newest buffered line gives way to the one arriving.
#include <juc/juc.hpp>

#include "Java.hpp"

#include <mutex>

using namespace juc;

thread_local std::string TRACE = "none";

// Captures the trace of the thread that creates it, and installs it around the body.
struct Traced {
    std::string trace = TRACE;
    Runnable body;

    explicit Traced(Runnable body) : body(std::move(body)) {}

    void run() const {
        struct Finally {
            ~Finally() { TRACE = "none"; }
        } finally;
        TRACE = trace;
        body.run();
    }
};

struct DropNewest {
    void rejectedExecution(Runnable task, ThreadPoolExecutor& pool) const {
        if (pool.isShutdown()) {
            println({"closed: ignored a line of ", task.as<Traced>()->trace});
            return;
        }
        std::optional<Runnable> last = dynamic_cast<LinkedBlockingDeque<Runnable>&>(pool.getQueue()).pollLast();
        if (const Traced* dropped = last ? last->as<Traced>() : nullptr) {
            println({"full: dropped a line of ", dropped->trace});
        }
        pool.execute(std::move(task));
    }
};

struct LogWriter : ThreadPoolExecutor {
    ReentrantLock fileLock;
    Condition reopened = fileLock.newCondition();
    CountDownLatch workerHeld{1};
    std::vector<std::string> failures;
    bool rotating = false;
    int tracesLeftBehind = 0;

    explicit LogWriter(int buffer)
        : ThreadPoolExecutor(1, 1, 0, TimeUnit::SECONDS, make<LinkedBlockingDeque<Runnable>>(buffer),
                             DropNewest()) {}

    void setRotating(bool value) {
        std::lock_guard held(fileLock);
        rotating = value;
        reopened.signalAll();
    }

protected:
    void beforeExecute(const Thread& /*worker*/, const Runnable& /*task*/) override {
        std::lock_guard held(fileLock);
        while (rotating) {
            workerHeld.countDown();
            reopened.awaitUninterruptibly();
        }
    }

    void afterExecute(const Runnable& task, std::exception_ptr thrown) override {
        if (TRACE != "none") tracesLeftBehind++;
        AnyFuture future = AnyFuture::from(task);
        if (!future) return;
        try {
            future.get();
        } catch (const ExecutionException& e) {
            failures.push_back(getMessage(e.getCause()));
            println({"afterExecute: the future failed, the task itself threw=", thrown != nullptr});
        } catch (const InterruptedException&) {
            Thread::currentThread().interrupt();
        }
    }

    void terminated() override {
        println({"terminated: failures=", failures, " traces left behind=", tracesLeftBehind});
    }
};

void log(LogWriter& writer, const std::string& trace, const std::string& text) {
    TRACE = trace;
    writer.execute(Traced([text] { println({Thread::currentThread().getName(), " [", TRACE, "] ", text}); }));
}

int main() {
    auto writer = make<LogWriter>(3);  // from make, a subclass drains before its destructor runs
    writer->setRotating(true);
    log(*writer, "order-1", "received");
    writer->workerHeld.await();

    TRACE = "sync-1";
    writer->submit(Traced([] { throw IllegalStateException("disk full during " + TRACE); }));
    log(*writer, "order-2", "paid");
    log(*writer, "order-3", "packed");
    log(*writer, "order-4", "shipped");
    log(*writer, "order-5", "delivered");
    println({"paused: active=", writer->getActiveCount(), " buffered=", writer->getQueue().size(),
             " completed=", writer->getCompletedTaskCount()});

    writer->shutdown();
    log(*writer, "order-6", "returned");
    writer->setRotating(false);
    bool closed = writer->awaitTermination(10, TimeUnit::SECONDS);
    println({"closed=", closed, " completed=", writer->getCompletedTaskCount(), " submitter's trace=", TRACE});
}
