#pragma once

#include <juc/Thread.hpp>

#include "http/Server.hpp"

#include <chrono>

namespace http {

// Stands in for a remote host: a Server on a thread and a free port of its own, which holds back each response for
// `latency`. Timers do the waiting, so any number of requests can wait at once.
class SlowServer {
public:
    SlowServer(std::chrono::milliseconds latency, std::function<Response(const std::string& target)> respond);

    // Drops the requests that still wait.
    ~SlowServer();

    std::uint16_t port() const { return server_.port(); }

private:
    std::unique_ptr<boost::asio::io_context> loop_;
    Server server_;
    juc::Thread thread_;
};

}  // namespace http
