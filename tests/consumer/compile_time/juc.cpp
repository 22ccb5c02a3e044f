#include <juc/Executors.hpp>

#include <cstdio>

int main() {
    const auto pool = juc::Executors::newFixedThreadPool(4);
    auto answer = pool->submit([] { return 42; });
    pool->execute([] { std::puts("hello"); });
    std::printf("%d\n", answer.get());
}
