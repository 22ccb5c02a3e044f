#include "support/Checks.hpp"

BOOST_AUTO_TEST_SUITE(ExceptionsTest)

using namespace juc;
using namespace support;

template <class Base, class... Errors>
void checkDerivedFrom() {
    static_assert((std::derived_from<Errors, Base> && ...) && std::derived_from<Base, std::runtime_error>);
    static_assert(
        ((std::derived_from<Errors, RuntimeException> == std::derived_from<Base, RuntimeException>) && ...));
    BOOST_CHECK(((Errors("why").getMessage() == "why" && Errors(std::string("so")).getMessage() == "so") && ...));
}

template <class Wrapper>
void checkWrapsItsCause() {
    const auto cause = std::make_exception_ptr(std::out_of_range("boom"));
    const Wrapper wrapper(cause);
    BOOST_CHECK(wrapper.getCause() == cause && wrapper.getMessage() == "std::out_of_range: boom");
    BOOST_CHECK(wrapper.template causeIs<std::logic_error>() && !wrapper.template causeIs<int>());
    BOOST_CHECK_THROW(wrapper.rethrowCause(), std::out_of_range);
    BOOST_CHECK_EQUAL(Wrapper("loading", cause).what(), "loading: std::out_of_range: boom");
    BOOST_CHECK(!Wrapper("alone").getCause() && !Wrapper("alone").template causeIs<std::exception>());
    CHECK_THROWS_SAYING(Wrapper("alone").rethrowCause(), IllegalStateException, "no cause");
}

BOOST_AUTO_TEST_CASE(the_inheritance_is_javas) {
    checkDerivedFrom<ExceptionBase, ExecutionException, TimeoutException, InterruptedException,
                     BrokenBarrierException>();
    checkDerivedFrom<RuntimeException, CompletionException, RejectedExecutionException, IllegalArgumentException,
                     IllegalStateException, IllegalMonitorStateException, NoSuchElementException,
                     NullPointerException>();
    checkDerivedFrom<IllegalStateException, CancellationException>();
    checkDerivedFrom<IllegalArgumentException, IllegalThreadStateException>();
}

BOOST_AUTO_TEST_CASE(catching_exception_catches_standard_and_juc_exceptions) {
    CHECK_THROWS_SAYING(std::stoi("x"), Exception, "stoi");
    CHECK_THROWS_SAYING(throw std::bad_alloc(), Exception, "bad_alloc");
    CHECK_THROWS_SAYING(TimeUnit::valueOf("WEEKS"), Exception, "WEEKS");
    const ExecutionException wrapper(std::make_exception_ptr(std::logic_error("inner")));
    BOOST_CHECK(wrapper.causeIs<Exception>());
}

BOOST_AUTO_TEST_CASE(wrappers_keep_their_cause) {
    checkWrapsItsCause<ExecutionException>();
    checkWrapsItsCause<CompletionException>();
}

struct Custom {};

BOOST_AUTO_TEST_CASE(anything_thrown_can_be_described) {
    BOOST_CHECK_EQUAL(describeException(nullptr), "no exception");
    BOOST_CHECK_EQUAL(describeException(std::make_exception_ptr(TimeoutException())), "juc::TimeoutException");
    BOOST_CHECK_EQUAL(describeException(std::make_exception_ptr(std::string("text"))), "std::string: text");
    BOOST_CHECK_EQUAL(describeException(std::make_exception_ptr("text")), "char const*: text");
    BOOST_CHECK_EQUAL(describeException(std::make_exception_ptr(Custom())), "ExceptionsTest::Custom");
}

BOOST_AUTO_TEST_CASE(cause_as_gives_the_cause_itself) {
    const ExecutionException wrapper(std::make_exception_ptr(std::range_error("inner")));
    BOOST_CHECK(wrapper.causeAs<std::runtime_error>()->what() == std::string("inner") &&
                wrapper.causeAs<int>() == nullptr);
}

struct Left {
    int left = 1;
};
struct Right {
    int right = 2;
};
struct Both : Left, virtual Right {};
struct Hidden : private Left {};
struct AlsoLeft : Left {};
struct Ambiguous : Both, AlsoLeft {};

/// Compares causeIs and causeAs with a real catch clause.
template <class Caught>
void checkAgreesWithCatch(const ExecutionException& wrapper) {
    const void* address = nullptr;
    try {
        wrapper.rethrowCause();
    } catch (const Caught& caught) {
        address = static_cast<const void*>(&caught);
    } catch (...) {
        address = nullptr;
    }
    BOOST_CHECK_MESSAGE(wrapper.causeIs<Caught>() == (address != nullptr), wrapper.what() << typeid(Caught).name());
    if constexpr (!std::is_pointer_v<Caught>) BOOST_CHECK(wrapper.causeAs<Caught>() == address);
}

template <class... Caught>
void checkEachAgreesWithCatch(const auto&... thrown) {
    for (const std::exception_ptr& cause : {std::make_exception_ptr(thrown)...})
        (checkAgreesWithCatch<Caught>(ExecutionException(cause)), ...);
}

BOOST_AUTO_TEST_CASE(a_cause_matches_what_a_catch_clause_would) {
    static Both both;
    static char letters[] = "text";  // NOLINT(modernize-avoid-c-arrays): what is thrown is a char*.
    checkEachAgreesWithCatch<Left, Right, Both, std::exception, int, long, Right*, const Both*, void*, const char*>(
        Both(), Hidden(), Ambiguous(), TimeoutException(), 1, &both, &letters[0], static_cast<Both*>(nullptr),
        nullptr);
    BOOST_CHECK_EQUAL(describeException(std::make_exception_ptr(&letters[0])), "char*: text");
    BOOST_CHECK_EQUAL(describeException(std::make_exception_ptr(7)), "int: 7");
}

BOOST_AUTO_TEST_SUITE_END()
