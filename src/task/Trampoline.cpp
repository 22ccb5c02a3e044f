#include "task/Trampoline.hpp"

namespace juc::detail {

JUC_THREAD_WORD Trampoline* Trampoline::innermost = nullptr;
JUC_THREAD_WORD void (*BlockingScope::compensate)(int) noexcept = nullptr;

[[gnu::noinline]] void Trampoline::finishJobs() noexcept {
    for (Trampoline* frame = outer_; frame != nullptr && !frame->isUserCode(); frame = frame->outer_) {
        if (frame->kind_ == Kind::JOB_LOOP) return frame->takeJobsFrom(*this);
    }
    kind_ = Kind::JOB_LOOP;
    runJobs(nullptr);
}

// If `postponedDestructors` is not null, DESTRUCTOR jobs are moved to it and not run.
void Trampoline::runJobs(IntrusiveList<Job>* postponedDestructors) noexcept {
    while (Job* job = jobs_.popFront()) {
        if (postponedDestructors != nullptr && job->kind == Kind::DESTRUCTOR) {
            postponedDestructors->pushBack(*job);
        } else {
            job->run();
            delete job;
        }
    }
}

// Prepending keeps the depth-first order that recursion would have.
void Trampoline::takeJobsFrom(Trampoline& source) noexcept {
    while (Job* job = source.jobs_.back()) {
        source.jobs_.remove(*job);
        jobs_.pushFront(*job);
    }
}

// A destructor that runs here can block and call this again. To bound that recursion, destructors beyond twice
// `maxDepth` stay deferred until the blocked one has returned.
void Trampoline::runPendingWork(bool crossesUserCode) noexcept {
    Trampoline loop(Kind::JOB_LOOP);
    for (Trampoline* frame = this; frame != nullptr; frame = frame->outer_) {
        loop.takeJobsFrom(*frame);
        if (frame->pendingWork_ != nullptr) (*frame->pendingWork_)();
        loop.runJobs(depth_ < 2 * maxDepth ? nullptr : &jobs_);
        if (frame->isUserCode() && !crossesUserCode) break;
    }
}

[[gnu::noinline]] void BlockingScope::prepareToBlock(Cause cause) noexcept {
    using Kind = Trampoline::Kind;
    const bool isPoolDestructor = cause == Cause::POOL_DESTRUCTOR;
    isCompensated_ =
        compensate != nullptr && (isPoolDestructor || Trampoline::findInnermost(Kind::DESTRUCTOR) != nullptr);
    if (isCompensated_) compensate(1);
    if (suspendedFrame_ != nullptr)
        suspendedFrame_->runPendingWork(isPoolDestructor && suspendedFrame_->kind_ != Kind::FUNCTION);
    Trampoline::innermost = nullptr;
}

}  // namespace juc::detail
