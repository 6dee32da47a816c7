#pragma once

#include <boost/asio/io_context.hpp>
#include <optional>

#include "api/listen_address.h"
#include "api/tls.h"
#include "engine/status.h"
#include "web/http.h"

namespace tickwell::web {

// Serves HTTP for as long as `io` runs, which one thread must do. Returns the address with its real
// port.
Result<api::ListenAddress> ServeHttp(boost::asio::io_context& io, api::ListenAddress address,
                                     const std::optional<api::Tls>& tls, Handler handler);

}  // namespace tickwell::web
