#pragma once

#include <string>

namespace http {

// A status and a plain-text body.
struct Response {
    unsigned status = 200;
    std::string body;
};

}  // namespace http
