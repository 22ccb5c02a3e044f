#pragma once

#include "http/Response.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace boost::asio {
class io_context;
}

namespace http {

// Sends the response. Call it once, on the loop's thread. Until then, the loop does not run out of work.
using Reply = std::function<void(Response)>;

// Runs on the loop's thread, and may keep `reply` for later.
using Handler = std::function<void(const std::string& target, Reply reply)>;

// Serves one GET on each connection to 127.0.0.1, on a loop that one thread runs.
class Server {
public:
    // With port 0 the system picks one. Throws std::runtime_error if it cannot listen.
    Server(boost::asio::io_context& loop, std::uint16_t port, Handler handler);

    std::uint16_t port() const { return port_; }

    // Closes the port; open connections are still served. Call it on the loop's thread.
    void stopAccepting();

private:
    class Listener;

    std::shared_ptr<Listener> listener_;
    std::uint16_t port_;
};

}  // namespace http
