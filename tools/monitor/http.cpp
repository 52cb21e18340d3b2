#include "tools/monitor/http.hpp"

#include <list>
#include <system_error>
#include <thread>
#include <utility>
// Boost 1.74 uses std::exchange without including <utility>.
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

namespace kinetrace::monitor {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;

/// Beyond this many connections the oldest is closed, so idle ones cannot lock a browser out.
constexpr std::size_t most_connections = 64;
/// Browsers send the cookies of every other program on localhost too.
constexpr std::uint32_t most_header_bytes = 64 * 1024;

/// Any port will do, since an SSH tunnel may change it.
bool is_loopback_host(boost::beast::string_view host) {
  const std::size_t colon = host.rfind(':');
  if (colon != host.npos && host.find_first_not_of("0123456789", colon + 1) == host.npos) {
    host = host.substr(0, colon);
  }
  return host == "127.0.0.1" || host == "[::1]" || boost::beast::iequals(host, "localhost");
}

http::response<http::string_body> respond(const http::request<http::empty_body>& request,
                                          const HttpServer::Handler& handler) {
  http::response<http::string_body> response;
  const auto finish = [&](http::status status, Reply reply) {
    response.result(status);
    response.set(http::field::content_type, reply.content_type + "; charset=utf-8");
    response.set(http::field::cache_control, "no-store");
    response.set(http::field::x_frame_options, "DENY");
    response.set("X-Content-Type-Options", "nosniff");
    response.set("Cross-Origin-Resource-Policy", "same-origin");
    response.keep_alive(false);
    response.body() = std::move(reply.body);
    response.prepare_payload();
    return std::move(response);
  };
  if (!is_loopback_host(request[http::field::host])) {
    return finish(http::status::forbidden, {"text/plain", "Open the monitor as 127.0.0.1 or localhost.\n"});
  }
  if (request.method() != http::verb::get) {
    response.set(http::field::allow, "GET");
    return finish(http::status::method_not_allowed, {"text/plain", "The monitor only shows results.\n"});
  }
  std::optional<Reply> reply = handler({request.target().data(), request.target().size()});
  if (!reply) return finish(http::status::not_found, {"text/plain", "Not found.\n"});
  return finish(http::status::ok, std::move(*reply));
}

}  // namespace

/// One request and its response. It lives as long as an operation on it is pending.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  explicit Exchange(Tcp::socket socket) : socket_(std::move(socket)) {
    parser_.header_limit(most_header_bytes);
  }

  void start(const HttpServer::Handler& handler) {
    http::async_read(socket_, buffer_, parser_, [self = shared_from_this(), &handler](ErrorCode error, auto) {
      if (error) return;
      self->response_ = respond(self->parser_.get(), handler);
      http::async_write(self->socket_, self->response_, [self](ErrorCode, auto) {});
    });
  }

  void close() {
    ErrorCode ignored;
    socket_.close(ignored);  // NOLINT(bugprone-unused-return-value): newer Boost returns `ignored` again
  }

 private:
  Tcp::socket socket_;
  boost::beast::flat_buffer buffer_{2 * most_header_bytes};
  http::request_parser<http::empty_body> parser_;
  http::response<http::string_body> response_;
};

class HttpServer::State {
 public:
  State(std::uint16_t port, Handler handler) : handler_(std::move(handler)) {
    try {
      acceptor_ = Tcp::acceptor(context_, {asio::ip::address_v4::loopback(), port});
    } catch (const boost::system::system_error& error) {
      throw std::system_error(error.code().value(), std::generic_category());
    }
    port_ = acceptor_.local_endpoint().port();
    accept();
    thread_ = std::thread([this] { context_.run(); });
  }

  ~State() {
    context_.stop();
    thread_.join();
  }

  std::uint16_t port() const { return port_; }

 private:
  void accept() {
    acceptor_.async_accept([this](ErrorCode error, Tcp::socket socket) {
      if (!error) admit(std::make_shared<Exchange>(std::move(socket)));
      accept();
    });
  }

  void admit(const std::shared_ptr<Exchange>& exchange) {
    exchanges_.remove_if([](const std::weak_ptr<Exchange>& other) { return other.expired(); });
    if (exchanges_.size() == most_connections) {
      exchanges_.front().lock()->close();
      exchanges_.pop_front();
    }
    exchanges_.push_back(exchange);
    exchange->start(handler_);
  }

  Handler handler_;
  asio::io_context context_{1};
  Tcp::acceptor acceptor_{context_};
  std::list<std::weak_ptr<Exchange>> exchanges_;
  std::uint16_t port_ = 0;
  std::thread thread_;
};

HttpServer::HttpServer(std::uint16_t port, Handler handler)
    : state_(std::make_unique<State>(port, std::move(handler))) {}

HttpServer::~HttpServer() = default;

std::uint16_t HttpServer::port() const { return state_->port(); }

}  // namespace kinetrace::monitor
