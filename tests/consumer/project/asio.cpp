#include <juc/CountDownLatch.hpp>
#include <juc/Executors.hpp>
#include <juc/asio/AsioExecutor.hpp>

#include <boost/asio/post.hpp>

int main() {
    juc::CountDownLatch ran(1);
    const auto pool = juc::Executors::newFixedThreadPool(1);
    boost::asio::post(juc::AsioExecutor(pool), [&] { ran.countDown(); });
    return ran.await(1, juc::TimeUnit::MINUTES) ? 0 : 1;
}
