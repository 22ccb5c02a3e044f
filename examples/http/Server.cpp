#include "http/Server.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>

#include <chrono>
#include <iostream>
#include <stdexcept>

namespace http {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::ip::tcp;

namespace {

// How long a client may take to send or to receive, and so how long it can hold up a drain.
constexpr std::chrono::seconds clientTimeout{10};

// How long to wait after a failed accept, which usually means that file descriptors have run out.
constexpr std::chrono::milliseconds acceptPause{100};

// Owned by its pending operation, or by its Reply.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(asio::io_context& loop, tcp::socket socket)
        : unanswered_(loop.get_executor()), stream_(std::move(socket)) {}

    void serve(const Handler& handler) {
        stream_.expires_after(clientTimeout);
        beast::http::async_read(stream_, buffer_, request_,
                                [self = shared_from_this(), handler](beast::error_code error, std::size_t) {
                                    self->onRequest(error, handler);
                                });
    }

private:
    void onRequest(beast::error_code error, const Handler& handler) {
        if (error) return send({400, "cannot read the request: " + error.message() + "\n"});
        if (request_.method() != beast::http::verb::get) return send({501, "only GET is served\n"});
        handler(std::string(request_.target()),
                [self = shared_from_this()](Response response) { self->send(std::move(response)); });
    }

    void send(Response response) {
        response_.result(response.status);
        response_.set(beast::http::field::content_type, "text/plain; charset=utf-8");
        response_.keep_alive(false);
        response_.body() = std::move(response.body);
        response_.prepare_payload();
        stream_.expires_after(clientTimeout);
        beast::http::async_write(stream_, response_, [self = shared_from_this()](beast::error_code, std::size_t) {
            self->stream_.close();
            self->unanswered_.reset();
        });
    }

    asio::executor_work_guard<asio::io_context::executor_type> unanswered_;
    beast::tcp_stream stream_;
    beast::flat_buffer buffer_;
    beast::http::request<beast::http::empty_body> request_;
    beast::http::response<beast::http::string_body> response_;
};

}  // namespace

class Server::Listener : public std::enable_shared_from_this<Listener> {
public:
    Listener(asio::io_context& loop, std::uint16_t port, Handler handler) try
        : loop_(loop),
          acceptor_(loop, {asio::ip::address_v4::loopback(), port}),
          pause_(loop),
          handler_(std::move(handler)) {
    } catch (const boost::system::system_error& error) {
        throw std::runtime_error("cannot listen on port " + std::to_string(port) + ": " + error.code().message());
    }

    std::uint16_t port() const { return acceptor_.local_endpoint().port(); }
    void close() { acceptor_.close(); }

    void accept() {
        if (!acceptor_.is_open()) return;
        acceptor_.async_accept([self = shared_from_this()](beast::error_code error, tcp::socket socket) {
            self->onAccept(error, std::move(socket));
        });
    }

private:
    void onAccept(beast::error_code error, tcp::socket socket) {
        if (!error) {
            std::make_shared<Connection>(loop_, std::move(socket))->serve(handler_);
            accept();
        } else if (acceptor_.is_open()) {
            std::cerr << "cannot accept a connection: " + error.message() + "\n";
            pause_.expires_after(acceptPause);
            pause_.async_wait([self = shared_from_this()](beast::error_code) { self->accept(); });
        }
    }

    asio::io_context& loop_;
    tcp::acceptor acceptor_;
    asio::steady_timer pause_;
    Handler handler_;
};

Server::Server(asio::io_context& loop, std::uint16_t port, Handler handler)
    : listener_(std::make_shared<Listener>(loop, port, std::move(handler))), port_(listener_->port()) {
    listener_->accept();
}

void Server::stopAccepting() {
    listener_->close();
}

}  // namespace http
