#include "http/Client.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include <stdexcept>

namespace http {

Response get(std::uint16_t port, const std::string& target, const std::stop_token& stop) {
    namespace beast = boost::beast;
    using boost::asio::ip::tcp;

    static boost::asio::io_context neverRun;  // Blocking calls need one, but not its loop.
    tcp::socket socket(neverRun);
    socket.connect({boost::asio::ip::address_v4::loopback(), port});

    // An interrupt cannot end a blocking read, but shutting the socket down does.
    const std::stop_callback abandon(stop, [&socket] {
        beast::error_code ignored;
        // NOLINTNEXTLINE(bugprone-unused-return-value): it fails only if the peer has already gone.
        socket.shutdown(tcp::socket::shutdown_both, ignored);
    });

    beast::http::request<beast::http::empty_body> request(beast::http::verb::get, target, 11);
    request.set(beast::http::field::host, "127.0.0.1");
    beast::http::write(socket, request);

    beast::flat_buffer buffer;
    beast::http::response<beast::http::string_body> response;
    beast::http::read(socket, buffer, response);
    return {response.result_int(), std::move(response.body())};
}

std::string fetch(std::uint16_t port, const std::string& target, const std::stop_token& stop) {
    Response response = get(port, target, stop);
    if (response.status != 200) throw std::runtime_error("status " + std::to_string(response.status));
    return std::move(response.body);
}

}  // namespace http
