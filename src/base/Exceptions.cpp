#include <juc/Duration.hpp>
#include <juc/Exceptions.hpp>
#include <juc/detail/base/Checks.hpp>

#include "base/Text.hpp"

namespace juc {

// C++26 has this as std::exception_ptr_cast. In libstdc++ an exception_ptr is the address of the thrown object, and
// <typeinfo> documents __do_catch, which is what the unwinder asks.
const void* detail::castExceptionPtr(const std::type_info& type, const std::exception_ptr& error) noexcept {
    static_assert(std::is_standard_layout_v<std::exception_ptr> && sizeof error == sizeof(void*));
    if (!error) return nullptr;
    const std::type_info* thrown = error.__cxa_exception_type();
    void* const object = *reinterpret_cast<void* const*>(&error);
    void* adjusted = thrown->__is_pointer_p() ? *static_cast<void**>(object) : object;
    if (!type.__do_catch(thrown, &adjusted, 1)) return nullptr;
    return type.__is_pointer_p() ? object : adjusted;
}

std::string describeException(const std::exception_ptr& error) {
    using detail::castExceptionPtr;
    if (!error) return "no exception";
    const std::string_view type = detail::nameOf(*error.__cxa_exception_type());
    const auto with = [&](std::string_view message) {
        return detail::join({type, message.empty() ? "" : ": ", message});
    };
    if (const auto* exception = castExceptionPtr<std::exception>(error)) return with(exception->what());
    if (const auto* text = castExceptionPtr<std::string>(error)) return "std::string: " + *text;
    if (const auto* code = castExceptionPtr<int>(error)) return with(std::to_string(*code));
    const auto* text = static_cast<const char* const*>(castExceptionPtr(typeid(const char*), error));
    return with(text != nullptr && error.__cxa_exception_type()->__is_pointer_p() && *text != nullptr ? *text : "");
}

void Caused::rethrowCause() const {
    if (!cause_) throw IllegalStateException("this exception has no cause to rethrow");
    std::rethrow_exception(cause_);
}

void Duration::refuseNaN() {
    throw IllegalArgumentException("a duration must be a number, but is NaN");
}

[[gnu::noinline]] void detail::throwNull(const char* name) {
    throw NullPointerException(std::string(name) + " is null");
}

void detail::throwBadArgument(const char* name, const char* requirement, std::int64_t value) {
    throw IllegalArgumentException(std::string(name) + " must be " + requirement + ", but is " +
                                   std::to_string(value));
}

}  // namespace juc
