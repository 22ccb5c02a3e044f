#include <juc/CompletableFuture.hpp>

#include "base/Text.hpp"
#include "future/Blocking.hpp"
#include "sync/InlineTaskScope.hpp"
#include "thread/Uncaught.hpp"

namespace juc::detail {
namespace {

/// The cause inside a CompletionException, or `error` itself if it has none.
std::exception_ptr unwrapped(const std::exception_ptr& error) noexcept {
    const auto* wrapper = castExceptionPtr<CompletionException>(error);
    return wrapper != nullptr && wrapper->getCause() ? wrapper->getCause() : error;
}

/// Without memory for the wrapper, the failure becomes that.
template <class Make>
std::exception_ptr madeBy(Make make) noexcept {
    std::exception_ptr made;
    const std::exception_ptr thrown = tryInvoke([&] { made = std::make_exception_ptr(make()); });
    return made ? made : thrown;
}

}  // namespace

// The failure goes before origin_ does, which is how ThreadSanitizer learns the order of the exception's users.
[[gnu::flatten]] Stage::~Stage() {
    if (state() > FutureState::SUCCESS) [[unlikely]]
        dropFailure();
}

[[gnu::noinline]] bool Stage::claim() noexcept {
    return word().claimUnlessDone();
}

CompletionResult Stage::publish(FutureState state) noexcept {
    const bool hasListeners = word().finish(state).hasListeners();
    if (hasListeners) wakeThreads();
    return hasListeners ? CompletionResult::COMPLETED_WITH_LISTENERS : CompletionResult::COMPLETED;
}

bool Stage::postComplete(CompletionResult result) noexcept {
    if (result == CompletionResult::NOT_COMPLETED) return false;
    // Cancelling the task that completes a stage must not interrupt the dependents.
    std::optional<InlineTaskScope> dependents;
    if (result == CompletionResult::COMPLETED_WITH_LISTENERS && BlockingPolicy::current != nullptr)
        dependents.emplace();
    fireUrgentListeners();
    fireIfListened(result);
    onCompletedExternally();
    return true;
}

void Stage::forEachAwaitedTask(FunctionRef<void(const FutureCore&)> visit) const {
    if (!hasDeadline_.load(std::memory_order_relaxed)) visit(*this);
}

[[gnu::flatten]] CompletionResult Stage::succeed(void* value) {
    // With no other handle there is no other completer, as for the links of a chain.
    if (isUnshared() ? isDone() : !claim()) [[unlikely]]
        return CompletionResult::NOT_COMPLETED;
    try {
        store(value);
    } catch (...) {
        word().unclaim();
        throw;
    }
    return publish(FutureState::SUCCESS);
}

CompletionResult Stage::shareValueOf(Stage& source) noexcept {
    if (!claim()) return CompletionResult::NOT_COMPLETED;
    origin_ = Observer<Stage>::share(source.origin_ ? source.origin() : &source);
    return publish(FutureState::SUCCESS);
}

void Stage::takeResult() {
    FutureCore::takeResult();
    if (origin_) origin_->takeResult();
}

CompletionResult Stage::failAs(Kind kind, std::exception_ptr error, Stage* origin, bool benign) noexcept {
    if (!claim()) return CompletionResult::NOT_COMPLETED;
    kind_ = kind;
    benign_ = benign;
    origin_ = Observer<Stage>::share(origin);
    if (benign) excuseFailure();
    storeFailure(std::move(error));
    return publish(kind >= Kind::CANCELLED_HERE ? FutureState::CANCELLED : FutureState::FAILED);
}

bool Stage::cancel(bool /*interrupt*/) {
    const auto keep = Observer<Stage>::share(*this);  // a thread that sees it done may destroy the caller's handle
    if (!isDone()) {
        postComplete(failAs(Kind::CANCELLED_HERE,
                            madeBy([] { return CancellationException("the stage was cancelled"); }), nullptr,
                            true));
    }
    return state() == FutureState::CANCELLED;
}

CompletionResult Stage::fail(std::exception_ptr error) {
    requireNonNull(error, "error");
    Kind kind = holds<CompletionException>(error) ? Kind::COMPLETION : Kind::PLAIN;
    if (holds<CancellationException>(error)) kind = Kind::CANCELLATION;
    const bool benign = kind == Kind::CANCELLATION || isExpectedInterruption(error);
    return failAs(kind, std::move(error), nullptr, benign);
}

[[gnu::noinline]] CompletionResult Stage::failWrapped(std::exception_ptr error) noexcept {
    const bool benign = isExpectedInterruption(error);
    if (holds<CompletionException>(error)) return failAs(Kind::COMPLETION, std::move(error), nullptr, benign);
    std::exception_ptr wrapper = madeBy([&] { return CompletionException(error); });
    error = nullptr;
    return failAs(Kind::WRAPPED_HERE, std::move(wrapper), nullptr, benign);
}

CompletionResult Stage::failLike(Stage& source, bool isHandled) noexcept {
    const bool benign = isHandled || source.benign_;
    if (source.holdsCompletionException()) {
        return failAs(source.kind_, source.readFailure(), source.origin_ ? source.origin() : &source, benign);
    }
    auto wrapper = madeBy([&] { return CompletionException(source.readFailure(), source.keepAlive()); });
    return failAs(Kind::WRAPPED_HERE, std::move(wrapper), nullptr, benign);
}

[[gnu::noinline]] CompletionResult Stage::relay(Stage& source) noexcept {
    auto result = CompletionResult::NOT_COMPLETED;
    if (isDone()) return result;
    if (source.state() != FutureState::SUCCESS) return failLike(source);
    std::exception_ptr thrown = tryInvoke([&] { result = succeedLike(source); });
    return thrown ? failWrapped(std::move(thrown)) : result;
}

void Stage::completeByMoving(Stage& source) noexcept {
    if (source.state() == FutureState::CANCELLED) {
        cancel(false);
    } else if (source.state() == FutureState::FAILED) {
        postComplete(failLike(source));
    } else if (auto thrown = tryInvoke([&] { postComplete(succeed(source.result())); })) {
        postComplete(failWrapped(std::move(thrown)));
    }
}

std::string Stage::toString() {
    std::string status = "Completed normally";
    if (const FutureState current = state(); current == FutureState::RUNNING) {
        int dependentCount = 0;
        forEachListener([&](const Listener&) { ++dependentCount; });
        status = "Not completed";
        if (dependentCount > 0) status += ", " + std::to_string(dependentCount) + " dependents";
    } else if (current != FutureState::SUCCESS) {
        status = "Completed exceptionally: " + describeException(peekFailure());
    }
    return identityText("CompletableFuture", reinterpret_cast<std::size_t>(this)) + '[' + status + ']';
}

std::exception_ptr Stage::error() noexcept {
    return state() == FutureState::SUCCESS ? nullptr : readFailure();
}

std::exception_ptr Stage::readCause() {
    return holdsCompletionException() ? unwrapped(readFailure()) : readFailure();
}

void Stage::throwCancelled() {
    if (kind_ == Kind::CANCELLATION) std::rethrow_exception(readFailure());
    throw CancellationException("the stage was cancelled");
}

void Stage::join() {
    await(Deadline::never(), Interruptible::NO);
    if (state() == FutureState::CANCELLED) throwCancelled();
    if (state() == FutureState::SUCCESS) return requireResult();
    if (kind_ == Kind::COMPLETION) std::rethrow_exception(readFailure());
    throw CompletionException(readCause(), keepAlive());
}

}  // namespace juc::detail
