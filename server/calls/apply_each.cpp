#include "calls/apply_each.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "calls/handlers.h"
#include "calls/job.h"
#include "common/refusals.h"
#include "engine/hosting.h"
#include "wire/limits.h"

namespace tickwell::calls {
namespace {

constexpr int kMaxTransactions = 10'000;
constexpr int kMaxCommandsInAll = 100'000;

// The messages of the transaction that is running. A step needs them until it ends.
struct Scratch {
  v1::ApplyRequest with_world;
  v1::ApplyResponse reply;
};

Status CheckCounts(const v1::ApplyEachRequest& request) {
  if (request.transactions_size() > kMaxTransactions) {
    return ResourceExhausted("transactions: {} are past the limit of {}; split the call",
                             request.transactions_size(), kMaxTransactions);
  }
  int commands = 0;
  for (const v1::ApplyRequest& transaction : request.transactions())
    commands += transaction.commands_size();
  if (commands <= kMaxCommandsInAll) return {};
  return ResourceExhausted(
      "transactions: their {} commands are past the limit of {}; split the call", commands,
      kMaxCommandsInAll);
}

bool TakesTime(const v1::ApplyRequest& transaction) {
  return std::ranges::any_of(transaction.commands(), [](const v1::Command& command) {
    return command.has_step() || command.has_fast_forward();
  });
}

// How many of the transactions this very call has come past before. Only a counted id or a step
// tells that, since a caller may also put a repeat among new transactions.
int CountPassedBefore(const WorldState& state, const v1::ApplyEachRequest& request) {
  for (int index = request.transactions_size() - 1; index > 0; --index) {
    const v1::ApplyRequest& transaction = request.transactions(index);
    if (state.requests.Contains(transaction.request_id()) &&
        (IsCountedId(transaction.request_id()) || TakesTime(transaction)))
      return index;
  }
  return 0;
}

// Refusals are not stored. To make the transaction now would put it after those that followed it.
Status RefuseAgain(WorldState& state, const v1::ApplyRequest& transaction) {
  TICKWELL_RETURN_IF_ERROR(RehearseApply(state, transaction));
  return {StatusCode::kFailedPrecondition,
          "it was refused when this call first came, and later transactions have been made since; "
          "send it in a new call"};
}

Status CheckTransaction(const WorldState& state, const v1::ApplyEachRequest& request, int index) {
  const v1::ApplyRequest& transaction = request.transactions(index);
  if (!transaction.world().empty() && transaction.world() != state.name)
    return InvalidArgument("world: it is not that of the call; leave it out");
  if (index + 1 < request.transactions_size() && TakesTime(transaction)) {
    return InvalidArgument(
        "commands: only the last transaction may have a step or a fast-forward; put it there");
  }
  if (transaction.request_id().empty() && ExportsAndDespawns(transaction)) {
    return InvalidArgument(
        "request_id: is missing, so the exported entities would be lost if they did not fit in "
        "the reply; give one");
  }
  return {};
}

Status RunTransaction(WorldState& state, const v1::ApplyEachRequest& request, int index,
                      bool was_passed, Scratch& scratch) {
  TICKWELL_RETURN_IF_ERROR(CheckTransaction(state, request, index));
  const v1::ApplyRequest* transaction = &request.transactions(index);
  // So that its request id counts for the same transaction sent by Apply.
  if (transaction->world() != request.world()) {
    scratch.with_world = *transaction;
    scratch.with_world.set_world(request.world());
    transaction = &scratch.with_world;
  }
  const std::string& id = transaction->request_id();
  if (was_passed && !id.empty() && !state.requests.Contains(id))
    return RefuseAgain(state, *transaction);
  scratch.reply.Clear();
  return JobFor(*transaction, scratch.reply)(state);
}

// Adds the next result, and returns how many bytes the response has then. A lone result always
// fits.
std::size_t AddResult(const Status& outcome, v1::ApplyResponse& reply, std::size_t bytes,
                      int transactions, v1::ApplyEachResponse& response) {
  constexpr std::size_t kBytesOfOmitted = 56;
  v1::TransactionResult& result = *response.add_results();
  result.set_code(static_cast<int>(outcome.code()));
  if (outcome.ok()) {
    result.mutable_header()->Swap(reply.mutable_header());
    result.mutable_results()->Swap(reply.mutable_results());
  } else {
    result.set_message(outcome.message());
  }
  const std::size_t with_result = bytes + result.ByteSizeLong();
  const auto left = static_cast<std::size_t>(transactions - response.results_size());
  if (transactions == 1 || with_result + left * kBytesOfOmitted <= wire::kMaxReplyBytes)
    return with_result;
  // Clearing them would keep their memory.
  google::protobuf::RepeatedPtrField<v1::CommandResult>().Swap(result.mutable_results());
  if (!outcome.ok()) result.set_message("the reason did not fit in the reply");
  result.set_omitted(true);
  return bytes + kBytesOfOmitted;
}

void AddResultWhenStepEnds(RunningStep& step, std::shared_ptr<Scratch> scratch,
                           v1::ApplyEachResponse& response) {
  step.on_end = [end_transaction = std::move(step.on_end), scratch = std::move(scratch), &response](
                    WorldState& state, const Status& outcome) {
    AddResult(end_transaction(state, outcome), scratch->reply, response.ByteSizeLong(),
              response.results_size() + 1, response);
    *response.mutable_header() = state.Header();
    return Status();
  };
}

}  // namespace

Status RunEach(WorldState& state, const v1::ApplyEachRequest& request,
               v1::ApplyEachResponse& response) {
  TICKWELL_RETURN_IF_ERROR(CheckCounts(request));
  const auto scratch = std::make_shared<Scratch>();
  const int first = response.results_size();
  const int passed = CountPassedBefore(state, request);
  std::size_t bytes = response.ByteSizeLong();
  for (int i = first; i < request.transactions_size(); ++i) {
    const Status outcome = RunTransaction(state, request, i, i < passed, *scratch);
    if (state.step) {
      AddResultWhenStepEnds(*state.step, scratch, response);
      return {};
    }
    // A turn has one budget of work and memory, and none may be refused for what others took of
    // it. So one that runs out gets a turn to itself.
    const bool has_run_out = outcome.code() == StatusCode::kResourceExhausted;
    if (IsUnfinished(outcome) || (has_run_out && i > first)) return Unfinished();
    state.recorder.End(state.sequence);
    bytes = AddResult(outcome, scratch->reply, bytes, request.transactions_size(), response);
    if (has_run_out) return Unfinished();
  }
  *response.mutable_header() = state.Header();
  return {};
}

}  // namespace tickwell::calls
