#include "base/CpuQuota.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <initializer_list>
#include <utility>

namespace juc::detail {
namespace {

using PathParts = std::initializer_list<std::string_view>;

/// Removes the text up to the first `separator`, and the separator, from `text`. Returns that text.
std::string_view takeField(std::string_view& text, char separator) noexcept {
    const std::string_view field = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
}

/// Reads a file through a fixed buffer. It uses syscall(), because open() and read() are cancellation points.
class LineReader {
public:
    /// Opens the concatenation of `pathParts`. A file that cannot be opened has no lines.
    explicit LineReader(PathParts pathParts) noexcept {
        std::size_t length = 0;
        for (const std::string_view part : pathParts) {
            if (length + part.size() >= buffer_.size()) return;
            length += part.copy(&buffer_[length], part.size());
        }
        descriptor_ = syscall(SYS_openat, AT_FDCWD, buffer_.data(), O_RDONLY | O_CLOEXEC);
    }

    LineReader(const LineReader&) = delete;
    LineReader& operator=(const LineReader&) = delete;

    ~LineReader() {
        if (descriptor_ >= 0) syscall(SYS_close, descriptor_);
    }

    /// The next line, valid until the next call. A line that is longer than the buffer is skipped.
    std::optional<std::string_view> readLine() noexcept {
        for (bool isTruncated = false; descriptor_ >= 0;) {
            if (unread_.find('\n') != std::string_view::npos) {
                const std::string_view line = takeField(unread_, '\n');
                if (!std::exchange(isTruncated, false)) return line;
            } else if (unread_.size() == buffer_.size()) {
                isTruncated = true;
                unread_ = {};
            } else if (!fillBuffer()) {
                if (unread_.empty() || isTruncated) break;
                return std::exchange(unread_, {});
            }
        }
        return std::nullopt;
    }

private:
    bool fillBuffer() noexcept {
        const std::size_t size = unread_.size();
        std::char_traits<char>::move(buffer_.data(), unread_.data(), unread_.size());
        const long count = syscall(SYS_read, descriptor_, &buffer_[size], buffer_.size() - size);
        unread_ = {buffer_.data(), size + static_cast<std::size_t>(std::max(count, 0L))};
        return count > 0;
    }

    std::array<char, PATH_MAX> buffer_{};
    std::string_view unread_;
    long descriptor_ = -1;
};

/// A path from the mount table, with its octal escapes (such as \040 for a space) decoded.
class MountPath {
public:
    explicit MountPath(std::string_view escaped) noexcept {
        while (!escaped.empty() && size_ < characters_.size()) {
            auto character = static_cast<unsigned char>(escaped.front());
            const bool isEscape = character == '\\' && escaped.size() >= 4;
            if (isEscape) std::from_chars(escaped.data() + 1, escaped.data() + 4, character, 8);
            characters_[size_++] = static_cast<char>(character);
            escaped.remove_prefix(isEscape ? 4 : 1);
        }
    }

    /// Without a trailing slash, so "/" is empty.
    std::string_view getText() const noexcept {
        const std::string_view text(characters_.data(), size_);
        return text.substr(0, text.find_last_not_of('/') + 1);
    }

private:
    std::array<char, PATH_MAX> characters_{};
    std::size_t size_ = 0;
};

enum class CgroupVersion { V1, V2 };

bool listsCpuController(std::string_view commaSeparated) noexcept {
    while (!commaSeparated.empty()) {
        if (takeField(commaSeparated, ',') == "cpu") return true;
    }
    return false;
}

/// The first two numbers in a file. One that is missing or is no number, such as v2's "max", is 0.
std::array<long long, 2> readNumbers(PathParts pathParts) noexcept {
    LineReader file(pathParts);
    std::string_view line = file.readLine().value_or("");
    std::array<long long, 2> numbers{};
    for (long long& number : numbers) {
        const std::string_view field = takeField(line, ' ');
        std::from_chars(field.data(), field.data() + field.size(), number);
    }
    return numbers;
}

/// Finds the smallest quota in the mounts that it is given.
class QuotaFinder {
public:
    explicit QuotaFinder(std::string_view rootDirectory) noexcept : rootDirectory_(rootDirectory) {}

    /// `mountRoot` is the cgroup that is mounted at `mountPoint`. In a container it may be the container's own.
    void searchMount(CgroupVersion version, std::string_view mountRoot, std::string_view mountPoint) noexcept {
        LineReader memberships({rootDirectory_, "/proc/self/cgroup"});
        // Each line is "hierarchy:controllers:path". The line for v2 names no controllers.
        while (auto line = memberships.readLine()) {
            takeField(*line, ':');
            const std::string_view controllers = takeField(*line, ':');
            if (version == CgroupVersion::V2 ? !controllers.empty() : !listsCpuController(controllers)) continue;
            if (!line->starts_with(mountRoot)) continue;
            std::string_view group = line->substr(mountRoot.size());
            if (!group.empty() && !group.starts_with('/')) continue;
            for (; !group.empty(); group = group.substr(0, group.rfind('/'))) readGroup(version, mountPoint, group);
            readGroup(version, mountPoint, "");
        }
    }

    std::optional<int> getSmallestQuota() const noexcept { return smallestQuota_; }

private:
    void readGroup(CgroupVersion version, std::string_view mountPoint, std::string_view group) noexcept {
        const auto readFile = [&](std::string_view name) {
            return readNumbers({rootDirectory_, mountPoint, group, name});
        };
        const auto [quota, period] = version == CgroupVersion::V2 ? readFile("/cpu.max")
                                                                  : std::array{readFile("/cpu.cfs_quota_us")[0],
                                                                               readFile("/cpu.cfs_period_us")[0]};
        if (quota <= 0 || period <= 0) return;
        const long long cpuCount = (quota - 1) / period + 1;
        smallestQuota_ = static_cast<int>(std::min<long long>(cpuCount, smallestQuota_.value_or(INT_MAX)));
    }

    const std::string_view rootDirectory_;
    std::optional<int> smallestQuota_;
};

}  // namespace

std::optional<int> readCpuQuota(std::string_view rootDirectory) noexcept {
    QuotaFinder finder(rootDirectory);
    bool hasCgroupMount = false;
    LineReader mountTable({rootDirectory, "/proc/self/mountinfo"});
    // Each line is "id parent device root mount-point options [tags] - type source superblock-options".
    while (auto line = mountTable.readLine()) {
        for (int index = 0; index < 3; ++index) takeField(*line, ' ');
        const std::string_view mountRoot = takeField(*line, ' ');
        const std::string_view mountPoint = takeField(*line, ' ');
        while (!line->empty() && takeField(*line, ' ') != "-") continue;
        const std::string_view type = takeField(*line, ' ');
        takeField(*line, ' ');
        if (type != "cgroup2" && !(type == "cgroup" && listsCpuController(*line))) continue;
        hasCgroupMount = true;
        finder.searchMount(type == "cgroup2" ? CgroupVersion::V2 : CgroupVersion::V1,
                           MountPath(mountRoot).getText(), MountPath(mountPoint).getText());
    }
    // Some sandboxes provide the files without listing a mount.
    if (!hasCgroupMount) {
        finder.searchMount(CgroupVersion::V2, "", "/sys/fs/cgroup");
        finder.searchMount(CgroupVersion::V1, "", "/sys/fs/cgroup/cpu");
    }
    return finder.getSmallestQuota();
}

}  // namespace juc::detail
