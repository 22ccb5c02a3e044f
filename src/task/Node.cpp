#include <juc/Runnable.hpp>

#include "base/Text.hpp"
#include "task/Trampoline.hpp"

namespace juc {

JUC_THREAD_WORD std::uint64_t detail::nextNodeId = 0;

std::uint64_t detail::Node::reserveIds() noexcept {
    static Atomic<std::uint64_t> reserved{0};
    return reserved.fetch_add(idsInBlock, std::memory_order_relaxed);
}

[[gnu::noinline]] void detail::Node::retireInTrampoline() noexcept {
    Trampoline::runDestructor([this] { retire(); });
}

[[gnu::noinline]] void detail::Node::deleteInTrampoline() noexcept {
    Trampoline::runDestructor([this] { delete this; });
}

void detail::appendTask(std::string& text, const Runnable& task) {
    if (!task) {
        text += "null";
        return;
    }
    const std::type_info* type = Query::typeIn(*Access::node(task));
    appendIdentity(text, type != nullptr ? nameOf(*type) : "Runnable", task.hashCode());
}

std::string Runnable::toString() const {
    std::string text;
    detail::appendTask(text, *this);
    return text;
}

}  // namespace juc
