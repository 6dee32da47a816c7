// HTTP as the routes see it, without Beast.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace tickwell::web {

// The other end of a connection.
struct Peer {
  std::string address;  // Without its port.
  bool has_certificate = false;
};

struct HttpRequest {
  std::string method;
  std::string path;  // Without its query.
  std::string host;
  std::string origin;
  std::string fetch_site;  // Sec-Fetch-Site.
  std::string authorization;
  std::string body;
  Peer peer;
};

struct HttpResponse {
  unsigned status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
  std::shared_ptr<void> unsent;  // Is kept until the body has been written.
};

// May be called on any thread.
using Reply = std::function<void(HttpResponse)>;
using Handler = std::function<void(HttpRequest, Reply)>;

}  // namespace tickwell::web
