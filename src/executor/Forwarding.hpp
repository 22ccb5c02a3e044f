#pragma once

#include <juc/ScheduledExecutorService.hpp>

namespace juc::detail {

/// An ExecutorService that passes every call on to another, and so hides that one's other methods. A borrowed
/// target that has been destroyed behaves as a terminated one.
class Forwarding : public virtual ExecutorService {
public:
    template <class Service>
    explicit Forwarding(const ExecutorRef<Service>& target)
        : target_(*target),
          owner_(Access::node(target)),
          ownedTarget_(owner_.use_count() > 0 ? owner_.get() : nullptr) {}

    ~Forwarding() override { releaseTarget(); }

    void execute(Runnable task) override {
        forwardOrReject([&](ExecutorService& target) { target.execute(std::move(task)); });
    }

    void shutdown() override {
        target_.tryAccess([](ExecutorService& target) { target.shutdown(); });
    }
    std::vector<Runnable> shutdownNow() override {
        return forwardOr(std::vector<Runnable>(), &ExecutorService::shutdownNow);
    }
    bool isShutdown() const override { return forwardOr(true, &ExecutorService::isShutdown); }
    bool isTerminated() const override { return forwardOr(true, &ExecutorService::isTerminated); }

    // These two wait outside tryAccess(), which would block a worker that destroys the target.
    bool awaitTermination(Duration timeout) override {
        return isTerminated() || target_->awaitTermination(timeout);
    }
    void close() override {
        if (!isTerminated()) target_->close();
    }

protected:
    void submitTask(NewTask& task) override {
        forwardOrReject([&](ExecutorService& target) { target.submitTask(task); });
    }

    /// Borrowers of this object can submit tasks while the target's destructor drains its queue.
    void releaseTarget() noexcept {
        owner_.reset();
        Borrow::invalidateAll(*this, true);
    }

private:
    // Only a borrower's call can overlap releaseTarget(), so without borrowers an owned target needs no check.
    void forwardOrReject(FunctionRef<void(ExecutorService&)> call) const {
        if (ownedTarget_ != nullptr && !Borrow::isBorrowed(*this)) return call(*ownedTarget_);
        if (!target_.tryAccess(call)) Borrow::throwInvalid();
    }

    template <class Result, class Method>
    Result forwardOr(Result result, Method method) const {
        target_.tryAccess([&](ExecutorService& target) { result = (target.*method)(); });
        return result;
    }

    const ExecutorRef<ExecutorService> target_;  // always borrowed
    std::shared_ptr<ExecutorService> owner_;
    ExecutorService* const ownedTarget_;
};

class ScheduledForwarding final : public Forwarding, public ScheduledExecutorService {
public:
    explicit ScheduledForwarding(const ExecutorRef<ScheduledExecutorService>& target)
        : Forwarding(target), target_(*target) {}

    ~ScheduledForwarding() override { releaseTarget(); }

    void execute(Runnable task) override { Forwarding::execute(std::move(task)); }
    void scheduleTask(ScheduledTask task) override {
        if (!target_.tryAccess([&](auto& target) { target.scheduleTask(std::move(task)); })) Borrow::throwInvalid();
    }

private:
    void submitTask(NewTask& task) override { Forwarding::submitTask(task); }
    void scheduleOnce(NewTask& task, Duration delay) override {
        if (!target_.tryAccess([&](auto& target) { target.scheduleOnce(task, delay); })) Borrow::throwInvalid();
    }

    const ExecutorRef<ScheduledExecutorService> target_;  // always borrowed
};

}  // namespace juc::detail
