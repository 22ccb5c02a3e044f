#include "Service.hpp"
#include "Workloads.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/version.hpp>

#include <deque>
#include <numeric>

namespace bench {
namespace {

namespace asio = boost::asio;

struct Pool {
    explicit Pool(int size) : threads(static_cast<std::size_t>(size)) {}

    template <class F>
    void execute(F task) {
        asio::post(threads, std::move(task));
    }

    template <class F>
    auto submit(F task) {
        return submitPackaged(*this, std::move(task));
    }

    template <std::invocable F>
    int invokeAll(F task) {
        std::array<std::future<int>, fanOutWidth> futures;
        for (auto& future : futures) future = submit(task);
        // The last task tends to finish last, so this order needs the fewest waits.
        return std::accumulate(futures.rbegin(), futures.rend(), 0,
                               [](int sum, auto& future) { return sum + future.get(); });
    }

    asio::thread_pool threads;
};

class Timers {
public:
    explicit Timers(std::int64_t slots) {
        for (std::int64_t slot = 0; slot <= slots; ++slot) timers_.emplace_back(threads_.get_executor());
    }

    ~Timers() {
        threads_.stop();
        threads_.join();
    }

    template <class F>
    void schedule(std::int64_t slot, Clock::duration delay, F task) {
        Timer& timer = timers_[static_cast<std::size_t>(slot)];
        timer.expires_after(delay);
        timer.async_wait([task](boost::system::error_code error) {
            if (!error) task();
        });
    }

    bool cancel(std::int64_t slot) { return timers_[static_cast<std::size_t>(slot)].cancel() == 1; }

    template <class F>
    void fire(Clock::duration delay, F task) {
        auto owned = std::make_unique<Timer>(threads_.get_executor(), delay);
        Timer& timer = *owned;
        timer.async_wait([task, owned = std::move(owned)](boost::system::error_code) { task(); });
    }

    template <class F>
    void repeat(Clock::duration period, F task, Clock::time_point due = Clock::now() + 10ms) {
        timers_[0].expires_at(due);
        timers_[0].async_wait([=, this](boost::system::error_code) {
            if (task(Clock::now() - due)) repeat(period, task, due + period);
        });
    }

private:
    // Naming the executor's type spares Asio its type-erased one.
    using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, asio::thread_pool::executor_type>;

    asio::thread_pool threads_{static_cast<std::size_t>(workers())};
    std::deque<Timer> timers_;
};

const std::string engine = "asio1." + std::to_string(BOOST_VERSION / 100 % 1000);

const Rows fixedRows = registerServiceRows<Pool>(engine);

const Rows serviceRows(engine,
                       {{"supply_async", openLoop<WithFutures<Pool>, 30'000>}, {"timeouts", timeouts<Timers>}},
                       Rows::Runs::once);

const Rows rows(engine, {
                            {"execute_1x2", execute<Pool>},
                            {"execute_4x4", execute<Pool, 4>},
                            {"submit_get", submitGet<Pool>},
                            {"round_trip", roundTrip<Pool>},
                            {"schedule_cancel", scheduleCancel<Timers>},
                            {"timer_fire", timerFire<Timers>},
                            {"lateness", lateness<Timers>},
                        });

}  // namespace
}  // namespace bench
