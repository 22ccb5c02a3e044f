#include "Web.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <random>
#include <string_view>
#include <vector>

namespace {

constexpr std::string_view pagePrefix = "/page/";

bool failsAtOrigin(int page) {
    return page % 97 == 13;
}

// The number of the page whose words this one has.
int originalOf(int page) {
    constexpr int last = Web::pagesPerSite - 1;
    return page % Web::pagesPerSite == last ? last : page;
}

std::size_t wordCount(int page) {
    return 300 + static_cast<std::size_t>(originalOf(page)) % 200;
}

std::string textOf(int page) {
    std::mt19937 random(static_cast<unsigned>(originalOf(page)));
    std::vector<std::string> words(wordCount(page));
    for (std::string& word : words) {
        word.resize(8 + random() % 4);
        for (char& letter : word) letter = static_cast<char>('a' + random() % 26);
    }
    std::shuffle(words.begin(), words.end(), std::minstd_rand(static_cast<unsigned>(page)));

    std::string text;
    for (const std::string& word : words) text.append(word).push_back(' ');
    return text;
}

std::optional<int> pageAt(std::string_view target) {
    if (!target.starts_with(pagePrefix)) return std::nullopt;
    int page = -1;
    std::from_chars(target.data() + pagePrefix.size(), target.data() + target.size(), page);
    return page >= 0 ? std::optional(page) : std::nullopt;
}

http::Response serveCopy(const std::string& target) {
    const std::optional<int> page = pageAt(target);
    return page ? http::Response{200, textOf(*page)} : http::Response{404, "no such page\n"};
}

http::Response serveError(const std::string& /*target*/) {
    return {503, "unavailable\n"};
}

http::Response serveOriginal(const std::string& target) {
    const std::optional<int> page = pageAt(target);
    return page && failsAtOrigin(*page) ? serveError(target) : serveCopy(target);
}

}  // namespace

Web::Web()
    : origin_(latency, serveOriginal),
      broken_(latency / 10, serveError),
      distant_(latency * 20, serveCopy),
      nearby_(latency, serveCopy) {}

std::string Web::target(int page) {
    return std::string(pagePrefix) + std::to_string(page);
}

Totals Web::expectedTotals(int sites) {
    Totals totals;
    for (int page = 0; page < sites * pagesPerSite; ++page) {
        ++totals.pages;
        if (failsAtOrigin(page)) ++totals.fromMirrors;
        if (originalOf(page) == page) ++totals.distinctPages;
        totals.words += wordCount(page);
    }
    return totals;
}
