#pragma once

#include <boost/asio/io_context.hpp>

#include "api/listen_address.h"
#include "api/tls.h"
#include "engine/status.h"
#include "web/http.h"

namespace tickwell::web {

// Serves HTTP for as long as `io` runs, which one thread must do. Returns the address with its real
// port.
Result<api::ListenAddress> ServeHttp(boost::asio::io_context& io, const api::ListenAddress& address,
                                     const api::SharedTls& tls, Handler handler);

}  // namespace tickwell::web
