#include "http/SlowServer.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

namespace http {

SlowServer::SlowServer(std::chrono::milliseconds latency, std::function<Response(const std::string&)> respond)
    : loop_(std::make_unique<boost::asio::io_context>()),
      server_(*loop_, 0,
              [this, latency, respond = std::move(respond)](const std::string& target, Reply reply) {
                  auto timer = std::make_shared<boost::asio::steady_timer>(*loop_, latency);
                  timer->async_wait([timer, reply = std::move(reply),
                                     response = respond(target)](boost::system::error_code) { reply(response); });
              }),
      thread_([this] { loop_->run(); }, "slow-server") {
    thread_.start();
}

SlowServer::~SlowServer() {
    loop_->stop();
    thread_.join();
}

}  // namespace http
