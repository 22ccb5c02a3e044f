#include <juc/Exceptions.hpp>
#include <juc/detail/base/ExceptionValue.hpp>

#include "base/Text.hpp"

namespace juc::detail {

void throwSliced(const std::type_info& declared, const std::type_info& actual) {
    throw IllegalArgumentException(join({"error is a ", nameOf(actual), " passed as a ", nameOf(declared),
                                         ", and would be sliced: pass an exception_ptr"}));
}

}  // namespace juc::detail
