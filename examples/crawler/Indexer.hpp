// The crawl's CPU work: it counts a page's words, and takes their MinHash fingerprint to find copies.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

struct Summary {
    std::size_t words = 0;
    std::uint64_t fingerprint = 0;  // equal for pages that have the same words, in any order
};

class Indexer {
public:
    // Uses as many hash functions as make a page like `sample` cost `cpuTime` on this machine.
    // It measures the whole process's CPU time, so other threads should be idle.
    static Indexer costing(std::chrono::nanoseconds cpuTime, const std::string& sample);

    Summary summarize(const std::string& text) const;

private:
    explicit Indexer(std::size_t hashFunctions) : hashFunctions_(hashFunctions) {}

    std::size_t hashFunctions_;
};
