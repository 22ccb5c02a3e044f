#pragma once

#include "http/Response.hpp"

#include <cstdint>
#include <stop_token>
#include <string>

namespace http {

// Asks 127.0.0.1:port for `target`, and blocks until it answers.
// Throws std::runtime_error if the connection fails, or as soon as `stop` is requested.
Response get(std::uint16_t port, const std::string& target, const std::stop_token& stop = {});

// The same, but it gives the body, and throws too for any status but 200.
std::string fetch(std::uint16_t port, const std::string& target, const std::stop_token& stop = {});

}  // namespace http
