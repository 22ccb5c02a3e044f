#pragma once

#include <juc/detail/base/Api.hpp>
#include <juc/detail/base/IntrusiveList.hpp>

#include <cstdint>
#include <stop_token>

namespace juc::detail {

class Parker;

/// One run of a task that takes a std::stop_token. The token is stopped if that task is interrupted meanwhile.
class JUC_API StopScope : public Linked {
public:
    StopScope();
    ~StopScope();

    std::stop_token token() const noexcept { return source_.get_token(); }
    std::stop_source getSource() const noexcept { return source_; }

private:
    friend class Parker;

    Parker& parker_;
    const std::uint32_t inlineDepth_;  // see InlineTaskScope
    std::stop_source source_;
    bool stopOwed_ = false;  // request_stop() runs user code, so it is called later, outside the parker's lock
};

}  // namespace juc::detail
