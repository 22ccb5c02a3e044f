// A latency report that sorts and totals its samples by divide and conquer, and refuses a corrupt sample.
// The report's percentiles are then published in whichever order their lookups finish.
#include <juc/juc.hpp>

#include "Java.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <span>

using namespace juc;

constexpr std::size_t LEAF_SIZE = 2'048;
std::atomic<int> leavesSorted = 0;

struct CorruptSampleException : RuntimeException {
    std::size_t index;

    explicit CorruptSampleException(std::size_t index) : index(index) {}
};

struct Sort : RecursiveAction {
    const std::span<int> samples;
    const std::size_t from, to;

    Sort(std::span<int> samples, std::size_t from, std::size_t to) : samples(samples), from(from), to(to) {}

    void compute() override {
        if (to - from <= LEAF_SIZE) {
            std::sort(samples.data() + from, samples.data() + to);
            ++leavesSorted;
            return;
        }
        std::size_t middle = from + (to - from) / 2;
        Sort lowerHalf(samples, from, middle), upperHalf(samples, middle, to);
        invokeAll(lowerHalf, upperHalf);  // both end before it returns, so they can be on the stack
        std::vector<int> lower(samples.data() + from, samples.data() + middle);
        for (std::size_t left = 0, right = middle, out = from; left < lower.size(); out++) {
            samples[out] = right == to || lower[left] <= samples[right] ? lower[left++] : samples[right++];
        }
    }
};

struct Sum : RecursiveTask<std::int64_t> {
    const std::span<const int> samples;
    const std::size_t from, to;

    Sum(std::span<const int> samples, std::size_t from, std::size_t to) : samples(samples), from(from), to(to) {}

    std::int64_t compute() override {
        if (to - from > LEAF_SIZE) {
            std::size_t middle = from + (to - from) / 2;
            auto lower =
                make<Sum>(samples, from, middle);  // shared: if the next call throws, it outlives this frame
            lower->fork();
            std::int64_t upper = Sum(samples, middle, to).compute();
            return upper + lower->join();
        }
        std::int64_t total = 0;
        for (std::size_t i = from; i < to; i++) {
            if (samples[i] < 0) throw CorruptSampleException(i);
            total += samples[i];
        }
        return total;
    }
};

void publishPercentiles(const std::vector<int>& sorted) {
    ThreadPoolExecutor lookups(4, 4, 0, TimeUnit::SECONDS, make<LinkedBlockingQueue<Runnable>>());
    ExecutorCompletionService<std::string> results(lookups);
    std::map<std::size_t, std::shared_ptr<CountDownLatch>> gates;
    for (std::size_t percentile : {25U, 50U, 90U, 99U}) {
        auto gate = make<CountDownLatch>(1);
        gates[percentile] = gate;
        results.submit([&sorted, gate, percentile] {
            gate->await();
            return concat({"p", percentile, " = ", sorted[sorted.size() / 100 * percentile]});
        });
    }
    println({"a result before any lookup ends: ", results.poll().has_value()});

    int released = 0;
    for (std::size_t percentile : {90U, 25U, 99U, 50U}) {
        gates[percentile]->countDown();
        released++;
        while (lookups.getCompletedTaskCount() < released) Thread::sleep(1);
    }
    for (int i = 0; i < released; i++) println({"published ", results.take().get()});
    lookups.shutdown();
}

int main() {
    std::vector<int> samples(50'000);
    std::int64_t seed = 1;
    for (int& sample : samples) {
        seed = seed * 48'271 % 2'147'483'647;
        sample = static_cast<int>(seed % 1'000'000);
    }
    std::vector<int> damaged = samples;
    damaged[12'345] = -1;

    // A pool's destructor waits for its tasks, so it is declared after the samples that they use.
    ForkJoinPool pool(4);
    println({"total: ", pool.invoke(make<Sum>(samples, 0U, samples.size()))});
    Sum doomed(damaged, 0, damaged.size());
    try {
        pool.invoke(doomed);
    } catch (const CorruptSampleException& e) {
        println({"corrupt sample at ", e.index, ", root task failed=", doomed.isCompletedAbnormally()});
    }

    pool.invoke(make<Sort>(samples, 0U, samples.size()));
    bool ascending = std::is_sorted(samples.begin(), samples.end());
    println(
        {"sorted=", ascending, " leaves=", leavesSorted.load(), " min=", samples.front(), " max=", samples.back()});
    println({"total after sorting: ", pool.submit(make<Sum>(samples, 0U, samples.size())).get()});
    pool.shutdown();
    println({"pool terminated: ", pool.awaitTermination(10, TimeUnit::SECONDS)});

    publishPercentiles(samples);
}
