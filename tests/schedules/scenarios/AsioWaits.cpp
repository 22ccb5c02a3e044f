// The race that ends an asyncGet: the future's completion or destruction, a cancellation, and the context's
// shutdown.

#include <juc/detail/asio/ContextState.hpp>

#include "Scenario.hpp"

#include <optional>

namespace schedules {
namespace {

/// Counts how often its handler is released. `context` stands for the memory of the execution context.
class CountingWait final : public detail::AsyncWait {
public:
    CountingWait(std::shared_ptr<detail::ContextState> state, const Plain& context, Count& releaseCount)
        : AsyncWait(std::move(state), false), context_(context), releaseCount_(releaseCount) {}

private:
    void postHandler(detail::Observer<detail::FutureCore> future, const std::exception_ptr& error) override {
        require(error || future->isDone(), "a handler is posted with an error or with a completed future");
        context_.touch();
    }

    void destroyHandler() noexcept override {
        context_.touch();
        ++releaseCount_;
    }

    const Plain& context_;
    Count& releaseCount_;
};

}  // namespace

SCENARIO(async_wait_releases_its_handler_once_and_before_the_context) {
    const auto state = std::make_shared<detail::ContextState>();
    auto context = std::make_unique<Plain>();
    Count releaseCount;
    std::optional<CompletableFuture<int>> future(std::in_place);
    auto wait = std::make_shared<CountingWait>(state, *context, releaseCount);
    const std::weak_ptr<CountingWait> weakWait = wait;
    wait->start(*future);
    Actors actors;
    actors.add([&] {
        dawdle();
        if (oneIn(2)) future->complete(1);
        future.reset();
    });
    actors.add([&] {
        dawdle();
        if (oneIn(2)) wait->cancel(std::make_exception_ptr(Deliberate()));
        wait.reset();
    });
    dawdle();
    state->shutdown();
    context.reset();
    require(releaseCount == 1, "the handler has been released when shutdown() returns");
    actors.join();
    require(releaseCount == 1 && weakWait.expired(), "the handler is released once, and the wait is freed");
}

}  // namespace schedules
