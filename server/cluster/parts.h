#pragma once

#include <utility>

#include "cluster/errands.h"
#include "cluster/etcd.h"
#include "cluster/fence.h"
#include "cluster/membership.h"
#include "cluster/peers.h"
#include "cluster/settings.h"
#include "cluster/tenures.h"
#include "cluster/volume.h"
#include "host/host.h"
#include "host/worker_pool.h"

namespace tickwell::cluster {

// What a node's router and steward work with. Each part uses only those before it.
struct Parts {
  Parts(const Settings& settings, Volume shared_volume, const host::Context& context)
      : empty_host(WithoutStorage(context)),
        volume(std::move(shared_volume)),
        etcd(settings),
        peers(settings.peer_tls),
        tenures(etcd, fence, volume, context, settings.drain_timeout) {}

  static host::Context WithoutStorage(host::Context context) {
    context.storage.reset();
    return context;
  }

  // Refuses the calls about worlds that do not exist, in the words of a single server.
  host::Host empty_host;
  const Volume volume;
  Etcd etcd;
  Membership membership{etcd, volume, [&context = empty_host.context()] {
                          return Memory{*context.memory, context.limits.memory};
                        }};
  Fence fence{etcd, membership};
  Peers peers;
  Tenures tenures;
  Errands errands;
  host::WorkerPool forks{2};  // These wait for errands, so they can't be such.
  host::WorkerPool lists{2};  // These must not wait for them.
};

}  // namespace tickwell::cluster
