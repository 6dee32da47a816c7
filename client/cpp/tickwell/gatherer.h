#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/status.h"
#include "tickwell/v1/apply.pb.h"

namespace tickwell {

// Gathers the small changes that threads make at the same time into calls of ApplyEach. A world has
// a few turns, each good for one call. A change that finds none free waits, and all who wait share
// the next. There is no thread of its own: one of them makes the call for all.
class Gatherer {
 public:
  using Deadline = std::chrono::system_clock::time_point;
  using Send = std::function<Result<v1::ApplyEachResponse>(v1::ApplyEachRequest&, Deadline)>;

  static constexpr std::size_t kMaxBytesOfChange = 4 << 10;

  explicit Gatherer(Send send) : send_(std::move(send)) {}

  // If this returns true, make the change by itself and then call EndTurn.
  bool TryBeginTurn(const std::string& world);
  void EndTurn(const std::string& world);

  // Waits for the transaction's result. Nothing if the deadline comes first.
  std::optional<v1::TransactionResult> Submit(v1::ApplyRequest transaction, std::size_t bytes,
                                              Deadline deadline);

 private:
  struct Waiter;
  using Batch = std::vector<Waiter>;
  // A waiter gets its result, or else a turn and the others to send along with it.
  using Answer = std::variant<v1::TransactionResult, Batch>;

  struct Waiter {
    std::uint64_t number = 0;
    v1::ApplyRequest transaction;
    std::size_t bytes = 0;
    std::promise<Answer> answer;
  };

  struct Queue {
    int turns_taken = 0;
    std::deque<Waiter> waiters;
  };

  // It needs the mutex held.
  static void GiveTurn(Queue& queue);
  bool GiveUp(const std::string& world, std::uint64_t number, const std::future<Answer>& answer);
  v1::TransactionResult SendBatch(const std::string& world, Batch batch, Deadline deadline);

  const Send send_;
  std::mutex mutex_;
  std::map<std::string, Queue> queues_;  // By world, while a turn is taken.
  std::uint64_t waiters_so_far_ = 0;
};

// What a transaction gets when it, or its whole call, fails.
v1::TransactionResult ToResult(const Status& failure);

}  // namespace tickwell
