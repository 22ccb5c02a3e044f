#include "support/Tasks.hpp"

#include <unordered_set>

BOOST_AUTO_TEST_SUITE(RunnableTest)

using namespace juc;
using namespace support;

struct Job {
    void run() { ++runs; }
    int runs = 0;
};

struct Query {
    int call() const { return answer; }
    int answer = 42;
};

struct Base : Task {
    void run() override {}
};

struct Derived : Base {};

BOOST_AUTO_TEST_CASE(null_comes_from_anything_null_and_cannot_run) {
    void (*function)() = nullptr;
    for (const Runnable& task :
         std::vector<Runnable>{{}, nullptr, function, std::function<void()>(), std::shared_ptr<Job>()})
        BOOST_CHECK(!task && task == Runnable() && task.as<Job>() == nullptr && task.toString() == "null");
    CHECK_THROWS_SAYING(Runnable().run(), NullPointerException, "the Runnable is null");
    CHECK_THROWS_SAYING(Callable<int>().call(), NullPointerException, "the Callable is null");
    CHECK_THROWS_SAYING(ThreadFactory().newThread(doNothing), NullPointerException, "ThreadFactory");
}

BOOST_AUTO_TEST_CASE(copies_share_one_target_that_was_copied_in) {
    Job job;
    const std::vector<Runnable> copies(2, job);
    for (const Runnable& copy : copies) copy.run();
    BOOST_CHECK(job.runs == 0 && copies[0].as<Job>()->runs == 2 && copies[0] == copies[1]);
    BOOST_CHECK(copies[0] != Runnable(job) && copies[0].as<Query>() == nullptr);
    BOOST_CHECK(says(copies[0].toString(), "RunnableTest::Job@"));
}

BOOST_AUTO_TEST_CASE(conversions_of_one_pointer_are_equal) {
    const auto job = std::make_shared<Derived>();
    const std::unordered_set<Runnable> tasks{job, job, std::shared_ptr<Task>(job)};
    BOOST_CHECK(tasks.size() == 1 && *tasks.begin() == job && tasks.begin()->as<Derived>() == job.get());
    BOOST_CHECK(!tasks.contains(std::make_shared<Derived>()));
}

BOOST_AUTO_TEST_CASE(as_finds_bases_and_subclasses_of_a_task) {
    BOOST_CHECK(Runnable(Derived()).as<Base>() && Runnable(Derived()).as<const Task>());
    BOOST_CHECK(Runnable(std::shared_ptr<Task>(std::make_shared<Derived>())).as<Derived>());
    BOOST_CHECK(!Runnable(Base()).as<Derived>());
}

BOOST_AUTO_TEST_CASE(as_sees_through_submit_and_schedule) {
    ScheduledThreadPoolExecutor pool(1);
    const Blocker blocker;
    blocker.occupy(pool);
    const auto job = std::make_shared<Job>();
    pool.execute(job);
    pool.submit(job);
    pool.submit(job, 1);
    pool.submit(Executors::callable(job));
    pool.schedule(FutureTask(job), 1h);
    pool.scheduleAtFixedRate(job, 1h, 1h);
    const auto tasks = pool.shutdownNow();
    BOOST_CHECK_EQUAL(tasks.size(), 6U);
    for (const Runnable& task : tasks) BOOST_CHECK(task.as<Job>() == job.get() && AnyFuture::from(task));
    BOOST_CHECK(!AnyFuture::from(job) && !AnyFuture::from(nullptr));
}

BOOST_AUTO_TEST_CASE(a_callable_converts_from_lambdas_objects_and_pointers) {
    const auto query = std::make_shared<Query>();
    const Callable<long> moveOnly = [value = std::make_unique<int>(7)] { return *value; };
    BOOST_CHECK(moveOnly.call() == 7 && Callable<int>(Query{1}).call() == 1 && Callable<int>(query).call() == 42);
    BOOST_CHECK(Callable<int>(query) == Callable<int>(query) && Callable<int>(query).as<Query>() == query.get());
}

BOOST_AUTO_TEST_CASE(executors_callable_runs_its_task_on_each_call) {
    const Tally tally;
    const auto withResult = Executors::callable(tally.task(), std::string("done"));
    Executors::callable(tally.task()).call();
    BOOST_CHECK(withResult.call() == "done" && withResult.call() == "done" && tally.runs() == 3);
    BOOST_CHECK_THROW(Executors::callable(nullptr), NullPointerException);
}

template <std::size_t size, std::size_t alignment = 8>
Callable<bool> checkingItsCapture() {
    struct alignas(alignment) Capture {
        std::array<char, size> bytes;
    } capture{};
    capture.bytes.fill('x');
    return [capture] {
        return std::bit_cast<std::uintptr_t>(&capture) % alignment == 0 &&
               std::ranges::count(capture.bytes, 'x') == std::ssize(capture.bytes);
    };
}

BOOST_AUTO_TEST_CASE(captures_of_any_size_and_alignment_stay_whole) {
    std::vector<Callable<bool>> tasks;
    for (int count = 0; count < 1000; ++count) {
        tasks.insert(tasks.end(),
                     {checkingItsCapture<1>(), checkingItsCapture<40, 16>(), checkingItsCapture<2024>(),
                      checkingItsCapture<2032>(), checkingItsCapture<8, 256>()});
    }
    BOOST_CHECK(std::ranges::all_of(tasks, &Callable<bool>::call));
}

BOOST_AUTO_TEST_CASE(the_result_of_polling_an_empty_queue_equals_null) {
    LinkedBlockingQueue<Runnable> queue;
    queue.put(Job());
    const std::optional<Runnable> task = queue.poll();
    BOOST_CHECK(task != nullptr && nullptr != task && !(task == nullptr) && !(nullptr == task));
    const std::optional<Runnable> none = queue.poll();
    BOOST_CHECK(none == nullptr && nullptr == none && !(none != nullptr) && !(nullptr != none));
}

BOOST_AUTO_TEST_SUITE_END()
