#pragma once

#include <juc/Runnable.hpp>
#include <juc/Thread.hpp>

#include <string>

namespace juc {

namespace detail {
struct JUC_API NewThreadMethod {
    static constexpr const char* handleName = "the ThreadFactory";

    template <class Object>
    static auto call(Object& object, Runnable body) -> decltype(object.newThread(std::move(body))) {
        return object.newThread(std::move(body));
    }
};
}  // namespace detail

/// Makes a pool's threads: a copyable handle to a lambda `Thread(Runnable)`, or to an object with `newThread`.
class JUC_API ThreadFactory : public detail::Handle<detail::NewThreadMethod, Thread(Runnable)> {
public:
    using Handle::Handle;

    /// An unstarted thread that will run `body`, or a null Thread to refuse.
    Thread newThread(Runnable body) const { return invoke(std::move(body)); }

    /// A factory of threads named "prefix-1", "prefix-2" and so on, with Thread::NORM_PRIORITY.
    static ThreadFactory named(std::string prefix, bool daemon = false);
};

namespace detail {
/// A factory of threads named "pool-N-thread-M", with the next N.
JUC_API ThreadFactory newDefaultThreadFactory(bool daemon = false);
}  // namespace detail

}  // namespace juc
