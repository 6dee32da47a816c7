#include "cluster/etcd.h"

#include <utility>

#include "cluster/channel.h"
#include "engine/names.h"
#include "etcd.grpc.pb.h"

namespace tickwell::cluster {
namespace {

namespace pb = etcdserverpb;
using Channel = std::shared_ptr<grpc::Channel>;

// The least key that no longer starts with the prefix.
std::string EndOf(std::string prefix) {
  ++prefix.back();
  return prefix;
}

Entry ToEntry(const pb::KeyValue& stored, const std::string& prefix) {
  return {stored.key().substr(prefix.size()), stored.value(), Lease{stored.lease()},
          stored.mod_revision()};
}

pb::PutRequest ToPut(const Entry& entry, const std::string& prefix) {
  pb::PutRequest put;
  put.set_key(prefix + entry.key);
  put.set_value(entry.value);
  put.set_lease(static_cast<std::int64_t>(entry.lease));
  return put;
}

pb::LeaseName NameOf(Lease lease) {
  pb::LeaseName name;
  name.set_id(static_cast<std::int64_t>(lease));
  return name;
}

// Without this, a member that is cut off from the others would stay silent in place of refusing.
void RequireLeader(grpc::ClientContext& context) { context.AddMetadata("hasleader", "true"); }

}  // namespace

Etcd::Etcd(const Settings& settings)
    : prefix_(settings.etcd_prefix), addresses_(settings.etcd_endpoints) {
  for (const std::string& address : addresses_)
    channels_.push_back(OpenChannel(address, settings.etcd_tls));
}

template <typename Attempt>
Status Etcd::Try(const Attempt& attempt) {
  for (std::size_t tries = 1;; ++tries) {
    const Choice choice = Current();
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(1));
    RequireLeader(context);
    const grpc::Status status = attempt(channels_[choice.member], context);
    if (status.ok()) return {};
    // A lease that is gone is gone on every member.
    const bool is_final = status.error_code() == grpc::StatusCode::NOT_FOUND;
    if (!is_final) GiveUpOn(choice);
    if (is_final || tries == channels_.size()) {
      return Refusal(StatusCode::kUnavailable, "etcd at {}: {}", addresses_[choice.member],
                     Printable(status.error_message()));
    }
  }
}

Result<Lease> Etcd::Grant(std::chrono::seconds time_to_live) {
  pb::LeaseGrantRequest request;
  request.set_ttl(time_to_live.count());
  pb::LeaseState state;
  TICKWELL_RETURN_IF_ERROR(Try([&](const Channel& channel, grpc::ClientContext& context) {
    return pb::Lease::Stub(channel).LeaseGrant(&context, request, &state);
  }));
  return Lease{state.id()};
}

Result<bool> Etcd::KeepAlive(Lease lease) {
  pb::LeaseState state;
  TICKWELL_RETURN_IF_ERROR(Try([&](const Channel& channel, grpc::ClientContext& context) {
    pb::Lease::Stub stub(channel);
    const auto stream = stub.LeaseKeepAlive(&context);
    const bool has_answered = stream->Write(NameOf(lease)) && stream->Read(&state);
    stream->WritesDone();
    const grpc::Status status = stream->Finish();
    if (has_answered) return grpc::Status::OK;
    return status.ok() ? grpc::Status::CANCELLED : status;
  }));
  return state.ttl() > 0;
}

Status Etcd::Revoke(Lease lease) {
  pb::Acknowledgement ignored;
  return Try([&](const Channel& channel, grpc::ClientContext& context) {
    return pb::Lease::Stub(channel).LeaseRevoke(&context, NameOf(lease), &ignored);
  });
}

Result<Entry> Etcd::Get(const std::string& key) {
  TICKWELL_ASSIGN_OR_RETURN(const Entries found, Range(prefix_ + key, ""));
  return found.entries.empty() ? Entry{key} : found.entries.front();
}

Result<Entries> Etcd::GetAll() { return Range(prefix_, EndOf(prefix_)); }

Status Etcd::Put(const Entry& entry) {
  pb::Acknowledgement ignored;
  return Try([&](const Channel& channel, grpc::ClientContext& context) {
    return pb::KV::Stub(channel).Put(&context, ToPut(entry, prefix_), &ignored);
  });
}

Result<std::optional<Revision>> Etcd::Replace(const Entry& entry) {
  pb::TxnRequest request;
  request.mutable_compare()->set_target(pb::Compare::TARGET_MOD_REVISION);
  request.mutable_compare()->set_key(prefix_ + entry.key);
  request.mutable_compare()->set_mod_revision(entry.revision);
  if (entry.lease == Lease::kNone) {
    request.mutable_success()->mutable_delete_range()->set_key(prefix_ + entry.key);
  } else {
    *request.mutable_success()->mutable_put() = ToPut(entry, prefix_);
  }
  pb::TxnResponse response;
  TICKWELL_RETURN_IF_ERROR(Try([&](const Channel& channel, grpc::ClientContext& context) {
    return pb::KV::Stub(channel).Txn(&context, request, &response);
  }));
  return response.succeeded() ? std::optional(response.header().revision()) : std::nullopt;
}

void Etcd::Watch(Revision after, const std::function<void(const Entries&)>& on_changes,
                 const std::stop_token& stop) {
  const Choice choice = Current();
  grpc::ClientContext context;
  RequireLeader(context);
  const auto cancel = [&] { context.TryCancel(); };
  const std::stop_callback on_stop(stop, cancel);
  // A member that hangs shows only in the other calls.
  const std::stop_callback on_giving_up(choice.given_up.get_token(), cancel);

  pb::WatchRequest request;
  request.mutable_create()->set_key(prefix_);
  request.mutable_create()->set_range_end(EndOf(prefix_));
  request.mutable_create()->set_start_revision(after + 1);
  pb::Watch::Stub stub(channels_[choice.member]);
  const auto stream = stub.Watch(&context);
  stream->Write(request);
  for (pb::WatchResponse response; stream->Read(&response) && !response.canceled();) {
    Entries changes;
    for (const auto& event : response.events())
      changes.entries.push_back(ToEntry(event.kv(), prefix_));
    if (changes.entries.empty()) continue;
    changes.revision = changes.entries.back().revision;
    on_changes(changes);
  }
  cancel();
  stream->Finish();
}

Result<Entries> Etcd::Range(const std::string& key, const std::string& end) {
  pb::RangeRequest request;
  request.set_key(key);
  request.set_range_end(end);
  pb::RangeResponse response;
  TICKWELL_RETURN_IF_ERROR(Try([&](const Channel& channel, grpc::ClientContext& context) {
    return pb::KV::Stub(channel).Range(&context, request, &response);
  }));
  Entries found{response.header().revision()};
  for (const pb::KeyValue& stored : response.kvs())
    found.entries.push_back(ToEntry(stored, prefix_));
  return found;
}

Etcd::Choice Etcd::Current() {
  const std::scoped_lock lock(mutex_);
  return choice_;
}

void Etcd::GiveUpOn(const Choice& choice) {
  const std::scoped_lock lock(mutex_);
  // Another thread may have moved on already.
  if (choice.given_up != choice_.given_up) return;
  choice_.given_up.request_stop();
  choice_ = {(choice.member + 1) % channels_.size(), {}};
}

}  // namespace tickwell::cluster
