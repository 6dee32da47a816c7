#include "rpc/listen_address.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <charconv>
#include <system_error>

#include "engine/names.h"

namespace tickwell::rpc {
namespace {

using boost::asio::ip::tcp;
using boost::system::error_code;

Result<ListenAddress> Parse(const std::string& text) {
  if (const std::size_t colon = text.rfind(':'); colon != std::string::npos && colon > 0) {
    ListenAddress address{.host = text.substr(0, colon)};
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data() + colon + 1, last, address.port);
    if (error == std::errc() && end == last) return address;
  }
  return InvalidArgument("--listen: {} is no address; use HOST:PORT, such as 127.0.0.1:7420",
                         Quoted(text));
}

error_code TryToBind(boost::asio::io_context& io, const tcp::endpoint& endpoint) {
  error_code error;
  tcp::acceptor acceptor(io);
  if (acceptor.open(endpoint.protocol(), error)) return error;
  if (acceptor.set_option(tcp::acceptor::reuse_address(true), error)) return error;
  return acceptor.bind(endpoint, error);
}

error_code TryToBind(const ListenAddress& address) {
  const bool is_bracketed = address.host.starts_with('[') && address.host.ends_with(']');
  const std::string host =
      is_bracketed ? address.host.substr(1, address.host.size() - 2) : address.host;
  boost::asio::io_context io;
  error_code error;
  bool bound_any = false;
  for (const auto& entry : tcp::resolver(io).resolve(host, std::to_string(address.port),
                                                     tcp::resolver::numeric_service, error)) {
    error = TryToBind(io, entry.endpoint());
    if (error == boost::asio::error::address_in_use) return error;
    bound_any = bound_any || !error;
  }
  return bound_any ? error_code() : error;
}

}  // namespace

Result<ListenAddress> ClaimableAddress(const std::string& text) {
  TICKWELL_ASSIGN_OR_RETURN(const ListenAddress address, Parse(text));
  if (const error_code error = TryToBind(address)) {
    return Refusal(StatusCode::kUnavailable,
                   "cannot listen on {}: {}; choose another address with --listen", Printable(text),
                   error.message());
  }
  return address;
}

}  // namespace tickwell::rpc
