#pragma once

#include <juc/AnyFuture.hpp>

namespace juc::detail {

/// A listener that owns itself, and runs user code.
class JUC_API Callback : public Listener, public PoolAllocated {
public:
    virtual ~Callback() = default;

    /// `callback` runs when `future` is done, or at once if it is.
    static void attach(FutureCore& future, std::unique_ptr<Callback> callback) noexcept;

    /// attach(), for a callback that is to fire before the dependents of the stage `future`.
    static void attachUrgent(FutureCore& future, std::unique_ptr<Callback> callback) noexcept {
        callback->isUrgent_ = true;
        attach(future, std::move(callback));
    }

private:
    bool isUrgent() const noexcept final { return isUrgent_; }
    virtual void call(FutureCore& future) = 0;

    Observer<FutureCore> onDone(FutureCore& source) noexcept final;
    void onOrphaned() noexcept final { delete this; }

    bool isUrgent_ = false;
};

/// A callback that calls `function(handle)`. An exception from it goes to the uncaught-exception handler.
template <class Handle, std::invocable<const Handle&> F>
std::unique_ptr<Callback> newCallback(F function) {
    struct Typed final : Callback {
        explicit Typed(F&& moved) : function(std::move(moved)) {}

        void call(FutureCore& done) override {
            const auto handle = Access::make<Handle>(Observer<FutureCore>::share(done));
            function(handle);
        }

        F function;
    };
    return std::make_unique<Typed>(std::move(function));
}

}  // namespace juc::detail
