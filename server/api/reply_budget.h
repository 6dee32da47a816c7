#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "calls/limits.h"
#include "calls/reservation.h"
#include "engine/status.h"

namespace tickwell::api {

// Counts the replies that clients have not taken yet toward the limit on memory. A client may hold
// a quarter as much as is still free, so one that has frozen leaves room for the others. Threads
// may share it.
class ReplyBudget {
 public:
  // How many bytes one client has not taken yet.
  using Account = std::shared_ptr<calls::UsageCounter>;
  // Its bytes count for as long as it lives.
  using Charge = std::shared_ptr<void>;

  ReplyBudget(const calls::Limits& limits, std::shared_ptr<calls::UsageCounter> memory)
      : limits_(limits), memory_(std::move(memory)) {}

  Account AccountOf(const std::string& client);

  // Whether to do more work for the client.
  Status CheckClient(const Account& account) const;
  // Whether the server has memory for another large reply, to anyone.
  Status CheckServer() const;

  Charge Hold(const Account& account, std::size_t bytes) const;

 private:
  std::uint64_t FreeMemory() const;

  const calls::Limits limits_;
  const std::shared_ptr<calls::UsageCounter> memory_;
  const std::shared_ptr<calls::UsageCounter> unsent_ = std::make_shared<calls::UsageCounter>();

  std::mutex mutex_;
  std::map<std::string, Account> accounts_;
  std::size_t sweep_at_ = 0;
};

}  // namespace tickwell::api
