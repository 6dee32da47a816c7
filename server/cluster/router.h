#pragma once

#include <memory>

#include "api/exchange.h"
#include "cluster/locator.h"
#include "cluster/parts.h"

namespace tickwell::cluster {

// Takes each call to the node that owns its world. Threads may share it.
class Router {
 public:
  Router(Parts& parts, Locator& locator) : parts_(parts), locator_(locator) {}

  api::Opened Route(api::Envelope& envelope);

 private:
  class RoutedExchange;

  api::Opened OpenAt(const Place& place, api::Envelope& envelope);

  Parts& parts_;
  Locator& locator_;
};

}  // namespace tickwell::cluster
