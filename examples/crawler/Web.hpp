// A web to crawl, on loopback: an origin that serves every site, and three mirrors.
#pragma once

#include "http/SlowServer.hpp"

#include <array>
#include <chrono>
#include <cstdint>
#include <string>

// What a crawl has found.
struct Totals {
    std::size_t pages = 0;
    std::size_t fromMirrors = 0;
    std::size_t distinctPages = 0;
    std::size_t words = 0;

    friend bool operator==(const Totals&, const Totals&) = default;
};

// The origin fails on about one page in a hundred. Each site's last page has the same words, in another order.
class Web {
public:
    static constexpr int pagesPerSite = 10;
    static constexpr std::chrono::milliseconds latency{50};

    Web();

    // Pages are numbered from 0, through all the sites.
    static std::string target(int page);

    // What a crawl of the first `sites` sites must find.
    static Totals expectedTotals(int sites);

    std::uint16_t origin() const { return origin_.port(); }
    std::array<std::uint16_t, 3> mirrors() const { return {broken_.port(), distant_.port(), nearby_.port()}; }

private:
    http::SlowServer origin_;
    http::SlowServer broken_;
    http::SlowServer distant_;
    http::SlowServer nearby_;
};
