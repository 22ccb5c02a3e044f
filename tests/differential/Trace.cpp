#include "Trace.hpp"

#include <juc/Exceptions.hpp>

namespace differential {
namespace {

std::string simpleName(const std::exception_ptr& error) {
    const std::string description = juc::describeException(error);
    const std::string type = description.substr(0, description.find(": "));
    return type.substr(type.rfind(':') + 1);
}

}  // namespace

std::string chain(const std::exception_ptr& error) {
    if (!error) return "null";
    try {
        std::rethrow_exception(error);
    } catch (const Boom& boom) {
        return boom.what();
    } catch (const juc::Caused& wrapper) {
        return simpleName(error) + '(' + chain(wrapper.getCause()) + ')';
    } catch (...) {
        return simpleName(error);
    }
}

std::string outcome(const std::function<std::string()>& call) {
    try {
        return call();
    } catch (...) {
        return chain(std::current_exception());
    }
}

}  // namespace differential
