#include "api/listen_address.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <charconv>
#include <system_error>

#include "engine/base/names.h"

namespace tickwell::api {
namespace {

using boost::asio::ip::tcp;
using boost::system::error_code;

error_code TryToBind(boost::asio::io_context& io, const tcp::endpoint& endpoint) {
  error_code error;
  tcp::acceptor acceptor(io);
  if (acceptor.open(endpoint.protocol(), error)) return error;
  if (acceptor.set_option(tcp::acceptor::reuse_address(true), error)) return error;
  return acceptor.bind(endpoint, error);
}

// Also finds whether it is loopback.
error_code TryToBind(ListenAddress& address) {
  boost::asio::io_context io;
  error_code error;
  bool bound_any = false;
  address.is_loopback = true;
  for (const auto& entry :
       tcp::resolver(io).resolve(address.BareHost(), std::to_string(address.port),
                                 tcp::resolver::numeric_service, error)) {
    error = TryToBind(io, entry.endpoint());
    if (error == boost::asio::error::address_in_use) return error;
    bound_any = bound_any || !error;
    address.is_loopback = address.is_loopback && entry.endpoint().address().is_loopback();
  }
  return bound_any ? error_code() : error;
}

}  // namespace

Result<ListenAddress> ParseAddress(std::string_view flag, const std::string& text) {
  if (const std::size_t colon = text.rfind(':');
      colon != std::string::npos && colon > 0 &&
      text.find_first_of(" \t\r\n/") == std::string::npos) {
    ListenAddress address{.host = text.substr(0, colon)};
    address.host = address.BareHost();
    if (address.host.find(':') != std::string::npos) address.host = "[" + address.host + "]";
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data() + colon + 1, last, address.port);
    if (error == std::errc() && end == last) return address;
  }
  return InvalidArgument("{}: {} is no address; use HOST:PORT, such as 127.0.0.1:7420", flag,
                         Quoted(text));
}

Result<ListenAddress> ParseAndCheckAddress(std::string_view flag, const std::string& text) {
  TICKWELL_ASSIGN_OR_RETURN(ListenAddress address, ParseAddress(flag, text));
  if (const error_code error = TryToBind(address)) {
    return Refusal(StatusCode::kUnavailable,
                   "cannot listen on {}: {}; choose another address with {}", Printable(text),
                   error.message(), flag);
  }
  return address;
}

}  // namespace tickwell::api
