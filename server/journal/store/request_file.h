#pragma once

#include <cstdint>
#include <optional>

#include "calls/idempotency_cache.h"
#include "engine/status.h"
#include "journal/store/data_directory.h"

namespace tickwell::journal {

// Stores the ids of the requests that made and deleted worlds, which no world can remember. A world
// comes or goes by a rename, and its id cannot be stored in the same step. So the id is stored
// before, as pending, and again after. If a crash leaves a pending one last, the world's folder
// tells whether it counts.
//
// Its functions block. One thread at a time may use it.
class RequestFile {
 public:
  explicit RequestFile(const DataDirectory& directory) : directory_(directory) {}

  // After a refusal, `cache` has those before the damage.
  Status Load(calls::IdempotencyCache& cache);

  // Whether the file may end with a pending entry, or lack some of those in the cache. SaveAll must
  // then come before any world is made or deleted.
  bool is_in_doubt() const { return is_in_doubt_; }

  // `entry` must have `makes` or `deletes`.
  Status SavePending(const calls::IdempotencyCache& cache, const v1::RememberedRequest& entry);
  // Stores the newest entry of `cache`, which was the pending one.
  Status SaveNewest(const calls::IdempotencyCache& cache);
  // Writes the file afresh.
  Status SaveAll(const calls::IdempotencyCache& cache);

 private:
  Result<bool> HasTakenEffect(const v1::RememberedRequest& pending) const;
  Status Append(const v1::RememberedRequest& entry);

  const DataDirectory& directory_;
  std::optional<std::uint64_t> entries_;  // In the file, while its tail is known to be good.
  bool is_in_doubt_ = false;
};

}  // namespace tickwell::journal
