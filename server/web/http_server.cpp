// The only file that includes Beast, which is slow to compile.
#include "web/http_server.h"
#include "api/file_descriptors.h"
#include "api/listener.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <chrono>
#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <utility>

namespace tickwell::web {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using Message = http::request<http::string_body>;

constexpr std::uint32_t kMostHeaderBytes = 16 << 10;
constexpr std::size_t kMostBodyBytes = 1 << 20;
// For a whole request to come, a reply to be made, and for that to be taken.
constexpr std::chrono::seconds kTimeToRead(10);
constexpr std::chrono::seconds kTimeToAnswer(30);
constexpr std::chrono::seconds kTimeToWrite(30);

struct Service {
  Handler handler;
  api::SharedTls tls;
};

HttpRequest ToRequest(Message& message, Peer peer) {
  const std::string target(message.target());
  return {.method = std::string(message.method_string()),
          .path = target.substr(0, target.find('?')),
          .host = std::string(message[http::field::host]),
          .origin = std::string(message[http::field::origin]),
          .fetch_site = std::string(message["Sec-Fetch-Site"]),
          .authorization = std::string(message[http::field::authorization]),
          .body = std::move(message.body()),
          .peer = std::move(peer)};
}

http::response<http::string_body> ToMessage(HttpResponse response, const Message& request,
                                            bool keep_alive) {
  http::response<http::string_body> message;
  message.version(request.version());
  message.result(response.status);
  message.set(http::field::content_type, response.content_type);
  for (const auto& [name, value] : response.headers) message.insert(name, value);
  message.keep_alive(keep_alive);
  message.content_length(response.body.size());
  if (request.method() != http::verb::head) message.body() = std::move(response.body);
  return message;
}

HttpResponse RefusalOf(const beast::error_code& error) {
  if (error == http::error::body_limit)
    return {.status = 413, .body = "the body is past the limit of 1 MiB\n"};
  if (error == http::error::header_limit)
    return {.status = 431, .body = "the headers are past the limit of 16 KiB\n"};
  return {.status = 400, .body = "this port speaks HTTP/1, and the request is not that\n"};
}

// The reply comes on any thread, and wakes the coroutine by cancelling its timer.
awaitable<HttpResponse> Answer(const Service* service, HttpRequest request) {
  struct Pending {
    asio::steady_timer timer;
    HttpResponse response{.status = 504, .body = "the world is busy; try again later\n"};
  };
  const auto executor = co_await asio::this_coro::executor;
  const auto pending =
      std::make_shared<Pending>(Pending{asio::steady_timer(executor, kTimeToAnswer)});
  service->handler(std::move(request),
                   [executor, weak = std::weak_ptr(pending)](HttpResponse response) {
                     asio::post(executor, [weak, response = std::move(response)]() mutable {
                       const auto waiting = weak.lock();
                       if (!waiting) return;
                       waiting->response = std::move(response);
                       waiting->timer.cancel();
                     });
                   });
  beast::error_code cancelled;
  co_await pending->timer.async_wait(asio::redirect_error(use_awaitable, cancelled));
  co_return std::move(pending->response);
}

// It ends by an exception if a write fails.
template <typename Stream>
awaitable<void> Converse(Stream* stream, const Service* service, Peer peer) {
  beast::flat_buffer buffer;
  for (bool keep_alive = true; keep_alive;) {
    http::request_parser<http::string_body> parser;
    parser.header_limit(kMostHeaderBytes);
    parser.body_limit(kMostBodyBytes);
    beast::error_code error;
    beast::get_lowest_layer(*stream).expires_after(kTimeToRead);
    co_await http::async_read(*stream, buffer, parser, asio::redirect_error(use_awaitable, error));
    if (error && !parser.got_some()) co_return;

    keep_alive = !error && parser.get().keep_alive();
    HttpResponse response = RefusalOf(error);
    if (!error) {
      HttpRequest request = ToRequest(parser.get(), peer);
      response = co_await Answer(service, std::move(request));
    }
    const std::shared_ptr<void> unsent = std::move(response.unsent);
    auto message = ToMessage(std::move(response), parser.get(), keep_alive);
    beast::get_lowest_layer(*stream).expires_after(kTimeToWrite);
    co_await http::async_write(*stream, message, use_awaitable);
  }
}

awaitable<void> ServeConnection(std::shared_ptr<beast::tcp_stream> connection,
                                std::shared_ptr<const Service> service) {
  Peer peer{connection->socket().remote_endpoint().address().to_string()};
  if (!service->tls) {
    co_await Converse(connection.get(), service.get(), peer);
    co_return;
  }
  const std::shared_ptr<const api::Tls> tls = service->tls->Get();
  asio::ssl::stream<beast::tcp_stream&> stream(*connection, *tls->context);
  connection->expires_after(kTimeToRead);
  co_await stream.async_handshake(asio::ssl::stream_base::server, use_awaitable);
  // One that is not trusted has failed the handshake.
  peer.has_certificate = SSL_get0_peer_certificate(stream.native_handle()) != nullptr;
  co_await Converse(&stream, service.get(), peer);
  co_await stream.async_shutdown(use_awaitable);
}

// The oldest connection gives way, so that idle ones can't shut out a health check.
void MakeRoom(std::deque<std::weak_ptr<beast::tcp_stream>>& connections) {
  std::erase_if(connections, [](const auto& connection) { return connection.expired(); });
  if (connections.size() < api::BudgetDescriptors().http_connections) return;
  connections.front().lock()->close();
  connections.pop_front();
}

}  // namespace

Result<api::ListenAddress> ServeHttp(asio::io_context& io, const api::ListenAddress& address,
                                     const api::SharedTls& tls, Handler handler) {
  const auto service = std::make_shared<const Service>(Service{std::move(handler), tls});
  const auto connections = std::make_shared<std::deque<std::weak_ptr<beast::tcp_stream>>>();
  return api::Listen(io, "--http", address, [&io, service, connections](tcp::socket socket) {
    MakeRoom(*connections);
    const auto connection = std::make_shared<beast::tcp_stream>(std::move(socket));
    connections->push_back(connection);
    asio::co_spawn(io, ServeConnection(connection, service), asio::detached);
    return Status();
  });
}

}  // namespace tickwell::web
