#include <cstdio>
#include <utility>
// Asio 1.74 needs <utility> first.
#include <boost/asio.hpp>

int main() {
    boost::asio::thread_pool pool(4);
    auto answer = boost::asio::post(pool, std::packaged_task<int()>([] { return 42; }));
    boost::asio::post(pool, [] { std::puts("hello"); });
    std::printf("%d\n", answer.get());
    pool.join();
}
