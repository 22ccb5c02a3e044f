#include "support/Tasks.hpp"

#include <boost/thread/thread_only.hpp>

#include <pthread.h>

#include <unordered_set>

BOOST_FIXTURE_TEST_SUITE(ThreadTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

std::string systemName() {
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    return name.data();
}

std::string systemNameFor(const std::string& name) {
    const FutureTask task(systemName);
    const Thread thread(task, name);
    thread.start();
    thread.join();
    return task.get();
}

BOOST_AUTO_TEST_CASE(a_thread_goes_through_its_states_once) {
    CountDownLatch first(1), second(1);
    const Thread thread([&] { first.await(), second.await(1h); });
    thread.join();
    CHECK_THROWS_SAYING(thread.join(1s), IllegalThreadStateException, "not been started");
    BOOST_CHECK(thread.getState() == Thread::State::NEW && !thread.isAlive());
    thread.start();
    waitUntil([&] { return thread.getState() == Thread::State::WAITING; });
    thread.join(1);
    BOOST_CHECK(!thread.join(1ms) && thread.isAlive());
    CHECK_THROWS_SAYING(thread.setDaemon(true), IllegalThreadStateException, "alive");
    first.countDown();
    waitUntil([&] { return thread.getState() == Thread::State::TIMED_WAITING; });
    second.countDown();
    BOOST_CHECK(thread.join(std::chrono::seconds::max()) && thread.getState() == Thread::State::TERMINATED);
    CHECK_THROWS_SAYING(thread.start(), IllegalThreadStateException, "started already");
}

BOOST_AUTO_TEST_CASE(bad_arguments_are_named) {
    const Thread thread(doNothing);
    CHECK_THROWS_SAYING(Thread().start(), NullPointerException, "the Thread is null");
    CHECK_THROWS_SAYING(Thread::sleep(-1), IllegalArgumentException, "millis must be zero or more, but is -1");
    CHECK_THROWS_SAYING(thread.join(-2), IllegalArgumentException, "but is -2");
    CHECK_THROWS_SAYING(thread.setPriority(11), IllegalArgumentException, "priority");
    BOOST_CHECK(thread.getPriority() == Thread::NORM_PRIORITY);
    thread.setPriority(Thread::MIN_PRIORITY);
    BOOST_CHECK_EQUAL(thread.getPriority(), 1);
}

BOOST_AUTO_TEST_CASE(every_thread_has_an_identity) {
    Background started(Thread::currentThread);
    Thread foreign;
    std::thread([&] { foreign = Thread::currentThread(); }).join();
    const Thread main = Thread::currentThread();
    BOOST_CHECK(started.result.get() == started.thread && !foreign.isAlive());
    BOOST_CHECK((std::unordered_set{main, Thread::currentThread(), foreign, started.thread}.size() == 3));
    BOOST_CHECK(main.threadId() > 0 && main.threadId() != foreign.threadId());
    BOOST_CHECK(main.getState() == Thread::State::RUNNABLE);
    BOOST_CHECK_EQUAL(main.toString(), "Thread[#" + std::to_string(main.threadId()) + ",main]");
}

BOOST_AUTO_TEST_CASE(the_system_sees_the_name_with_its_number) {
    BOOST_CHECK(Thread(doNothing).getName().starts_with("Thread-"));
    BOOST_CHECK_EQUAL(systemNameFor("pool-1-thread-1"), "pool-1-thread-1");
    BOOST_CHECK_EQUAL(systemNameFor("pool-12-thread-345"), "pool-12-thr-345");
    BOOST_CHECK_EQUAL(systemNameFor("12345678901234567890"), "123456789012345");
    BOOST_CHECK_EQUAL(systemNameFor("ééééééééé"), "ééééééé");
    Background renamed([] { return Thread::currentThread().setName("other"), systemName(); });
    BOOST_CHECK(renamed.result.get() == "other" && renamed.thread.getName() == "other");
}

BOOST_AUTO_TEST_CASE(join_waits_for_captures_and_thread_locals) {
    const Tally tally;
    const Thread thread(
        [task = tally.task()] { thread_local const auto local = whenDropped([task] { task.run(); }); });
    thread.start();
    thread.join();
    BOOST_CHECK(tally.runs() == 1 && tally.alive() == 0);
}

BOOST_AUTO_TEST_CASE(a_thread_gets_the_stack_that_it_asks_for) {
    for (const std::size_t size : {std::size_t{1}, std::size_t{32} << 20}) {
        const FutureTask task([] {
            pthread_attr_t attributes;
            std::size_t given = 0;
            pthread_getattr_np(pthread_self(), &attributes);
            pthread_attr_getstacksize(&attributes, &given);
            pthread_attr_destroy(&attributes);
            return given;
        });
        const Thread thread(task, "sized", size);
        thread.start();
        thread.join();
        BOOST_CHECK_GE(task.get(), std::max(size, std::size_t{128} << 10));
    }
}

BOOST_AUTO_TEST_CASE(a_thread_that_cannot_start_stays_new) {
    const Thread thread(doNothing, "huge", SIZE_MAX);
    CHECK_THROWS_SAYING(thread.start(), std::system_error, "\"huge\"");
    BOOST_CHECK(thread.getState() == Thread::State::NEW);
}

BOOST_AUTO_TEST_CASE(an_uncaught_exception_goes_to_the_threads_handler_or_else_the_default) {
    const Thread plain(failWithBoom), handled(failWithBoom);
    Thread culprit;
    const auto forwardingHandler = plain.getUncaughtExceptionHandler();
    handled.setUncaughtExceptionHandler([&](const Thread& thread, const std::exception_ptr&) { culprit = thread; });
    for (const Thread& thread : {plain, handled}) thread.start(), thread.join();
    BOOST_CHECK(culprit == handled && reports.next() == "std::out_of_range: boom");
    BOOST_CHECK(!plain.getUncaughtExceptionHandler() && !handled.getUncaughtExceptionHandler());
    forwardingHandler.uncaughtException(plain, std::make_exception_ptr(1));
    Thread::getDefaultUncaughtExceptionHandler().uncaughtException(plain, std::make_exception_ptr(2));
    BOOST_CHECK(reports.next() == "int: 1" && reports.next() == "int: 2");
}

BOOST_AUTO_TEST_CASE(factories_number_their_threads) {
    const ThreadFactory named = ThreadFactory::named("io", true);
    const Thread first = named.newThread(doNothing);
    BOOST_CHECK(first.getName() == "io-1" && first.isDaemon() && !first.isAlive());
    BOOST_CHECK_EQUAL(named.newThread(doNothing).getName(), "io-2");
    const std::string name = Executors::defaultThreadFactory().newThread(doNothing).getName();
    BOOST_CHECK_EQUAL(Executors::defaultThreadFactory().newThread(doNothing).getName(),
                      "pool-" + std::to_string(std::stoi(name.substr(5)) + 1) + "-thread-1");
}

BOOST_AUTO_TEST_CASE(a_daemons_threads_are_daemons_unless_the_default_factory_makes_them) {
    const auto daemon = Executors::newSingleThreadExecutor(ThreadFactory::named("daemon", true));
    BOOST_CHECK(!Thread(doNothing).isDaemon() && daemon->submit([] { return Thread(doNothing); }).get().isDaemon());
    BOOST_CHECK(
        !daemon->submit([] { return Executors::defaultThreadFactory().newThread(doNothing); }).get().isDaemon());
}

BOOST_AUTO_TEST_CASE(priority_is_inherited_unless_a_factory_creates_the_thread) {
    Background creator([] {
        Thread::currentThread().setPriority(8);
        return std::array{Thread(doNothing), Executors::defaultThreadFactory().newThread(doNothing)};
    });
    BOOST_CHECK_EQUAL(creator.result.get()[0].getPriority(), 8);
    BOOST_CHECK_EQUAL(creator.result.get()[1].getPriority(), Thread::NORM_PRIORITY);
    creator.thread.join();
    creator.thread.setPriority(2);
    BOOST_CHECK_EQUAL(creator.thread.getPriority(), 8);
}

BOOST_AUTO_TEST_CASE(a_call_that_does_not_wait_ignores_the_interrupt_flag) {
    CountDownLatch released(1);
    const Thread thread([&] { released.await(); });
    thread.start();
    Thread::currentThread().interrupt();
    BOOST_CHECK_NO_THROW(Thread::sleep(-1ns));
    BOOST_CHECK_NO_THROW(BOOST_CHECK(!thread.join(0s) && !thread.join(-1s)));
    BOOST_CHECK_THROW(Thread::sleep(0s), InterruptedException);
    released.countDown();
    thread.join();
    BOOST_CHECK(thread.join(0s));
}

BOOST_AUTO_TEST_CASE(an_interrupt_consumed_inside_disable_interruption_is_not_thrown_again) {
    Background consumer([] {
        {
            const boost::this_thread::disable_interruption disabled;
            Thread::currentThread().interrupt();
            if (messageOf<InterruptedException>([] { Thread::sleep(1h); }) == "nothing thrown") return false;
        }
        return !boost::this_thread::interruption_requested();
    });
    BOOST_CHECK(consumer.result.get());
}

BOOST_AUTO_TEST_CASE(a_pthread_key_destructor_runs_as_the_same_thread_before_join_returns) {
    pthread_key_t key{};
    const auto recordThread = [](void* result) { *static_cast<Thread*>(result) = Thread::currentThread(); };
    BOOST_REQUIRE_EQUAL(pthread_key_create(&key, recordThread), 0);
    Thread recorded;
    const Thread thread([&] { pthread_setspecific(key, &recorded); });
    thread.start();
    thread.join();
    pthread_key_delete(key);
    BOOST_CHECK(recorded == thread);
}

BOOST_AUTO_TEST_SUITE_END()
