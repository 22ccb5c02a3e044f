// A crawler whose pages each wait 50 ms for the network and then need 2 ms of CPU. It sizes its pool for that mix,
// and compares the rate that it reaches with the one predicted.
//
//     crawler [SITES]
#include <juc/juc.hpp>

#include "Arguments.hpp"
#include "Indexer.hpp"
#include "Web.hpp"
#include "http/Client.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <set>
#include <syncstream>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr auto computeTime = 2ms;
constexpr double utilization = 0.8;  // The rest is for HTTP, and for the servers, which share these CPUs.
constexpr int mostCpus = 8;          // More would need over 1,024 file descriptors, which is a common limit.

// Keeps what one statement prints together, and flushes it.
std::osyncstream out() {
    std::osyncstream stream(std::cout);
    stream.flush();  // It takes effect when the stream is destroyed.
    return stream;
}

class Crawler {
public:
    Crawler(const Web& web, Indexer indexer, int threads)
        : web_(web),
          indexer_(indexer),
          mirrorPool_(juc::ThreadPoolBuilder().name("mirror").threads(24).build()),
          // Back-pressure: when the queue is full, submit waits for room.
          pool_(juc::ThreadPoolBuilder()
                    .name("crawl")
                    .threads(threads)
                    .queueCapacity(2 * threads)
                    .policy(juc::WaitForRoomPolicy())
                    .build()) {}

    // Fetches every page from the origin, and returns those that failed.
    std::vector<int> crawl(int pages) {
        juc::ScheduledThreadPoolExecutor timers(1);  // Its destructor ends the job.
        timers.scheduleAtFixedRate([this, pages] { showProgress(pages); }, 500ms, 500ms);

        std::vector<juc::Future<Summary>> results;
        results.reserve(static_cast<std::size_t>(pages));
        for (int page = 0; page < pages; ++page) {
            results.push_back(pool_->submit(
                [this, page] { return indexer_.summarize(http::fetch(web_.origin(), Web::target(page))); }));
        }

        std::vector<int> failed;
        for (int page = 0; const juc::Future<Summary>& result : results) {
            try {
                record(result.get());
            } catch (const juc::ExecutionException& error) {
                failed.push_back(page);
                if (failed.size() <= 3) out() << "  " << Web::target(page) << " failed: " << error.what() << '\n';
            }
            ++page;
        }
        return failed;
    }

    void recover(const std::vector<int>& failed) {
        std::vector<juc::Callable<Summary>> retries;
        retries.reserve(failed.size());
        for (const int page : failed)
            retries.emplace_back([this, page] { return indexer_.summarize(askMirrors(page)); });
        for (const juc::Future<Summary>& result : pool_->invokeAll(retries)) {
            record(result.get());
            ++totals_.fromMirrors;
        }
    }

    Totals finish() {
        for (const auto& pool : {pool_, mirrorPool_}) {
            pool->shutdown();
            if (!pool->awaitTermination(1min)) throw std::runtime_error("a pool did not stop: " + pool->toString());
        }
        return totals_;
    }

private:
    // The first good answer wins. invokeAny interrupts the others, and their stop tokens close their sockets.
    std::string askMirrors(int page) const {
        std::vector<juc::Callable<std::string>> calls;
        for (const std::uint16_t mirror : web_.mirrors()) {
            calls.emplace_back([mirror, page](const std::stop_token& stop) {
                return http::fetch(mirror, Web::target(page), stop);
            });
        }
        return mirrorPool_->invokeAny(calls);
    }

    void showProgress(int pages) const {
        const juc::PoolStats stats = pool_->stats();
        out() << "  " << stats.completed << " of " << pages << " pages, " << stats.failed << " failed, "
              << stats.active << " threads busy, " << stats.queued << " queued\n";
    }

    void record(const Summary& summary) {
        ++totals_.pages;
        totals_.words += summary.words;
        if (fingerprints_.insert(summary.fingerprint).second) ++totals_.distinctPages;
    }

    const Web& web_;
    const Indexer indexer_;
    Totals totals_;
    std::set<std::uint64_t> fingerprints_;
    // The pools come last, so that their tasks end before the members that they use. There are two because a
    // task that waits for tasks in its own pool can starve it.
    std::shared_ptr<juc::ThreadPoolExecutor> mirrorPool_;
    std::shared_ptr<juc::ThreadPoolExecutor> pool_;
};

std::string toString(const Totals& totals) {
    using std::to_string;
    return to_string(totals.pages) + " pages (" + to_string(totals.fromMirrors) + " from mirrors, " +
           to_string(totals.distinctPages) + " distinct), " + to_string(totals.words) + " words";
}

void run(int sites) {
    const int pages = sites * Web::pagesPerSite;
    const int cpus = std::min(juc::availableProcessors(), mostCpus);
    const int threads = juc::optimalPoolSize(cpus, utilization, Web::latency, computeTime);
    out() << "Crawling " << sites << " sites of " << Web::pagesPerSite << " pages. A page waits "
          << Web::latency.count() << " ms and computes for " << computeTime.count()
          << " ms. Some fail on purpose.\n"
          << "optimalPoolSize: " << threads << " threads keep " << cpus << " CPUs " << 100 * utilization
          << "% busy.\n";

    const Web web;
    const std::string typicalPage = http::fetch(web.origin(), Web::target(100));
    Crawler crawler(web, Indexer::costing(computeTime, typicalPage), threads);

    const auto start = std::chrono::steady_clock::now();
    const std::vector<int> failed = crawler.crawl(pages);
    const Seconds elapsed = std::chrono::steady_clock::now() - start;

    out() << "Asking " << web.mirrors().size() << " mirrors for the " << failed.size() << " pages that failed.\n";
    crawler.recover(failed);

    const Totals found = crawler.finish();
    const Totals expected = Web::expectedTotals(sites);
    if (found != expected)
        throw std::runtime_error("found " + toString(found) + ", but expected " + toString(expected));

    const double oneThread = 1 / Seconds(Web::latency + computeTime).count();
    out() << "Found " << toString(found) << ", as expected.\n"
          << "Pages a second: " << std::lround(pages / elapsed.count()) << " measured, "
          << std::lround(threads * oneThread) << " predicted (" << std::lround(oneThread) << " for one thread).\n";
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc > 2) throw std::invalid_argument("too many arguments; usage: crawler [SITES]");
    run(argc > 1 ? parseArgument(argv[1], "SITES", 1, 10'000) : 300);
} catch (const std::exception& error) {
    std::cerr << "crawler: " << error.what() << '\n';
    return 1;
}
