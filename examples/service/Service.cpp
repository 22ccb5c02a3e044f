// A quote service. GET /quote/ITEM asks three suppliers at once, on a bounded pool, and answers with the lowest
// price, or with 503 if the pool is full. GET /metrics gives its figures. On SIGTERM or SIGINT it closes its port,
// answers what it has accepted, and exits.
//
//     service [PORT [SUPPLIERS_PORT]]
//
// By default the system picks PORT, and the service plays the suppliers too: GET /price/SUPPLIER/ITEM gives a
// number.
#include <juc/asio/IoContextExecutor.hpp>
#include <juc/juc.hpp>

#include "Arguments.hpp"
#include "Metrics.hpp"
#include "http/Client.hpp"
#include "http/SlowServer.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

#include <atomic>
#include <csignal>
#include <iostream>
#include <optional>
#include <vector>

namespace {

using namespace std::chrono_literals;

// A supplier's price; none if it failed or was late.
using Offer = juc::CompletableFuture<std::optional<int>>;

constexpr int suppliers = 3;
constexpr auto supplierDeadline = 10s;

void logLine(const std::string& line) {
    std::cout << line << '\n' << std::flush;
}

http::Response lowestOf(const std::vector<Offer>& offers) {
    std::optional<int> lowest;
    for (const Offer& offer : offers) {
        const std::optional<int> price = offer.resultNow();
        if (price && (!lowest || *price < *lowest)) lowest = price;
    }
    return lowest ? http::Response{200, std::to_string(*lowest) + "\n"}
                  : http::Response{502, "no supplier gave a price\n"};
}

// Its handlers run on the loop and never block it: whatever waits goes to the pool, and comes back as a stage.
class QuoteService {
public:
    QuoteService(boost::asio::io_context& loop, std::uint16_t suppliersPort)
        : suppliersPort_(suppliersPort),
          onLoop_(loop),
          lookups_(juc::ThreadPoolBuilder()
                       .name("lookup")
                       .threads(4 * suppliers)
                       .queueCapacity(8 * suppliers)
                       .histograms()
                       .build()) {
        timers_.scheduleAtFixedRate([this] { sampleLoad(); }, 0ms, 100ms, {.skipMissedRuns = true});
    }

    void handle(const std::string& target, const http::Reply& reply) {
        constexpr std::string_view quotePrefix = "/quote/";
        if (target == "/metrics") {
            reply({200, metrics()});
        } else if (target.starts_with(quotePrefix) && target != quotePrefix) {
            quote(target.substr(quotePrefix.size()), reply);
        } else {
            reply({404, "try /quote/ITEM or /metrics\n"});
        }
    }

private:
    void quote(const std::string& item, const http::Reply& reply) {
        // Once the client has its answer, this frees the threads of the lookups that are left.
        const std::stop_source answered;
        std::vector<Offer> offers;
        try {
            for (int supplier = 1; supplier <= suppliers; ++supplier)
                offers.push_back(ask(supplier, item, answered.get_token()));
        } catch (const juc::RejectedExecutionException&) {
            ++refused_;
            answered.request_stop();
            reply({503, "too busy\n"});
            return;
        }
        ++accepted_;
        logLine("accepted " + item);
        juc::CompletableFuture<>::allOf(offers).thenRunAsync(
            [=] {
                answered.request_stop();
                reply(lowestOf(offers));
                logLine("answered " + item);
            },
            onLoop_);
    }

    Offer ask(int supplier, const std::string& item, const std::stop_token& stop) {
        auto lookup = [port = suppliersPort_, target = "/price/" + std::to_string(supplier) + "/" + item, stop] {
            return stop.stop_requested() ? std::nullopt : std::optional(std::stoi(http::fetch(port, target, stop)));
        };
        return juc::CompletableFuture<>::supplyAsync(std::move(lookup), lookups_)
            .orTimeout(supplierDeadline)
            .exceptionally([](const std::exception_ptr&) { return std::optional<int>(); });
    }

    // A moving average over about five seconds, which shows the bursts that fall between two scrapes.
    void sampleLoad() {
        const juc::PoolStats stats = lookups_->stats();
        load_ = 0.98 * load_ + 0.02 * static_cast<double>(stats.active + stats.queued);
    }

    std::string metrics() const {
        Metrics metrics;
        metrics.counter("quotes_accepted_total", "Requests whose lookups all went to the pool.", accepted_);
        metrics.counter("quotes_refused_total", "Requests answered with 503.", refused_);
        metrics.gauge("lookups_load_average", "Running and waiting tasks, over about five seconds.", load_);
        metrics.pool("lookups", lookups_->stats());
        return metrics.text();
    }

    const std::uint16_t suppliersPort_;
    std::int64_t accepted_ = 0;
    std::int64_t refused_ = 0;
    std::atomic<double> load_ = 0;
    // The executors come last, each after what its tasks use. Their destructors wait for those tasks.
    juc::IoContextExecutor onLoop_;
    std::shared_ptr<juc::ThreadPoolExecutor> lookups_;
    juc::ScheduledThreadPoolExecutor timers_{1};
};

void serve(std::uint16_t port, std::uint16_t suppliersPort) {
    boost::asio::io_context loop;
    QuoteService service(loop, suppliersPort);
    http::Server server(loop, port, std::bind_front(&QuoteService::handle, &service));

    boost::asio::signal_set signals(loop, SIGTERM, SIGINT);
    signals.async_wait([&](boost::system::error_code, int) {
        signals.clear();  // A second signal ends the process at once.
        server.stopAccepting();
        logLine("draining");
    });

    logLine("listening on http://127.0.0.1:" + std::to_string(server.port()));
    loop.run();  // It returns when the port is closed and every connection has had its answer.
}

http::Response inventPrice(const std::string& target) {
    return {200, std::to_string(100 + std::hash<std::string>()(target) % 900)};
}

std::uint16_t parsePort(const char* text, const std::string& name, int least) {
    return static_cast<std::uint16_t>(parseArgument(text, name, least, 65'535));
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc > 3) throw std::invalid_argument("too many arguments; usage: service [PORT [SUPPLIERS_PORT]]");
    const std::uint16_t port = argc > 1 ? parsePort(argv[1], "PORT", 0) : std::uint16_t{0};
    if (argc > 2) {
        serve(port, parsePort(argv[2], "SUPPLIERS_PORT", 1));
    } else {
        const http::SlowServer standIn(50ms, inventPrice);
        serve(port, standIn.port());
    }
    logLine("stopped");
} catch (const std::exception& error) {
    std::cerr << "service: " << error.what() << '\n';
    return 1;
}
