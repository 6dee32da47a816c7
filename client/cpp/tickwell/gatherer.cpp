#include "tickwell/gatherer.h"

#include <algorithm>
#include <utility>

namespace tickwell {
namespace {

// The server works on one call while the other is synced or answered.
constexpr int kTurns = 2;
constexpr std::size_t kMaxInBatch = 1'000;
constexpr std::size_t kMaxBytesOfBatch = 256 << 10;

}  // namespace

v1::TransactionResult ToResult(const Status& failure) {
  v1::TransactionResult result;
  result.set_code(static_cast<int>(failure.code()));
  result.set_message(failure.message());
  return result;
}

bool Gatherer::TryBeginTurn(const std::string& world) {
  const std::scoped_lock lock(mutex_);
  int& taken = queues_[world].turns_taken;
  if (taken == kTurns) return false;
  ++taken;
  return true;
}

void Gatherer::EndTurn(const std::string& world) {
  const std::scoped_lock lock(mutex_);
  Queue& queue = queues_.at(world);
  --queue.turns_taken;
  GiveTurn(queue);
  if (queue.turns_taken == 0) queues_.erase(world);
}

std::optional<v1::TransactionResult> Gatherer::Submit(v1::ApplyRequest transaction,
                                                      std::size_t bytes, Deadline deadline) {
  const std::string world = transaction.world();
  Waiter waiter{.transaction = std::move(transaction), .bytes = bytes};
  std::future<Answer> answer = waiter.answer.get_future();
  std::unique_lock lock(mutex_);
  const std::uint64_t number = waiter.number = ++waiters_so_far_;
  Queue& queue = queues_[world];
  queue.waiters.push_back(std::move(waiter));
  GiveTurn(queue);
  lock.unlock();

  if (answer.wait_until(deadline) != std::future_status::ready && GiveUp(world, number, answer))
    return std::nullopt;
  Answer given = answer.get();
  if (auto* batch = std::get_if<Batch>(&given))
    return SendBatch(world, std::move(*batch), deadline);
  return std::get<v1::TransactionResult>(std::move(given));
}

// The last of a batch sends it, since its deadline is the latest.
void Gatherer::GiveTurn(Queue& queue) {
  if (queue.waiters.empty() || queue.turns_taken == kTurns) return;
  ++queue.turns_taken;
  Batch batch;
  batch.reserve(std::min(queue.waiters.size(), kMaxInBatch));
  for (std::size_t bytes = 0;
       !queue.waiters.empty() && batch.size() < kMaxInBatch && bytes < kMaxBytesOfBatch;
       queue.waiters.pop_front())
    bytes += batch.emplace_back(std::move(queue.waiters.front())).bytes;
  std::promise<Answer> sender = std::move(batch.back().answer);
  sender.set_value(std::move(batch));
}

// Returns false if the answer has come after all.
bool Gatherer::GiveUp(const std::string& world, std::uint64_t number,
                      const std::future<Answer>& answer) {
  const std::scoped_lock lock(mutex_);
  if (const auto queue = queues_.find(world); queue != queues_.end()) {
    std::deque<Waiter>& waiters = queue->second.waiters;
    if (const auto own = std::ranges::find(waiters, number, &Waiter::number);
        own != waiters.end()) {
      waiters.erase(own);
      return true;
    }
  }
  return answer.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

// Returns the result of the last.
v1::TransactionResult Gatherer::SendBatch(const std::string& world, Batch batch,
                                          Deadline deadline) {
  v1::ApplyEachRequest request;
  request.set_world(world);
  for (Waiter& waiter : batch) *request.add_transactions() = std::move(waiter.transaction);
  Result<v1::ApplyEachResponse> reply = send_(request, deadline);
  EndTurn(world);
  const auto result_of = [&](std::size_t index) {
    return reply.ok() ? std::move(*reply->mutable_results(static_cast<int>(index)))
                      : ToResult(reply.status());
  };
  for (std::size_t i = 0; i + 1 < batch.size(); ++i) batch[i].answer.set_value(result_of(i));
  return result_of(batch.size() - 1);
}

}  // namespace tickwell
