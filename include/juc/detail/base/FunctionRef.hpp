#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

namespace juc::detail {

template <class Signature>
class FunctionRef;

/// Borrows a function object for the length of one call, so that the callee need not be a template.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
public:
    template <class F>
        requires(!std::same_as<F, FunctionRef> && std::is_invocable_r_v<Result, const F&, Args...>)
    FunctionRef(const F& function) noexcept
        : function_(std::addressof(function)), invoke_([](const void* erased, Args... args) -> Result {
              return (*static_cast<const F*>(erased))(std::forward<Args>(args)...);
          }) {}

    Result operator()(Args... args) const { return invoke_(function_, std::forward<Args>(args)...); }

private:
    const void* function_;
    Result (*invoke_)(const void*, Args...);
};

}  // namespace juc::detail
