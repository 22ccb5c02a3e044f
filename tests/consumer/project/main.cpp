#include <juc/Executors.hpp>

int main() {
    const auto pool = juc::Executors::newFixedThreadPool(2);
    try {
        pool->submit([] { throw juc::TimeoutException("from a task"); }).get();
    } catch (const juc::ExecutionException& failure) {
        return failure.causeIs<juc::TimeoutException>() && pool->submit([] { return 42; }).get() == 42 ? 0 : 1;
    }
    return 1;
}
