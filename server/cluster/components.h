#pragma once

#include <utility>

#include "cluster/etcd.h"
#include "cluster/fence.h"
#include "cluster/membership.h"
#include "cluster/owned_worlds.h"
#include "cluster/peers.h"
#include "cluster/settings.h"
#include "cluster/task_queues.h"
#include "cluster/volume.h"
#include "host/host.h"
#include "host/worker_pool.h"

namespace tickwell::cluster {

// What a node's router and reconciler work with. Each uses only those before it.
struct Components {
  Components(const Settings& settings, Volume shared_volume, const host::Context& context)
      : empty_host(WithoutStorage(context)),
        volume(std::move(shared_volume)),
        etcd(settings),
        peers(settings.peer_tls),
        owned_worlds(etcd, fence, volume, context, settings.drain_timeout) {}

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
  OwnedWorlds owned_worlds;
  TaskQueues tasks;
  // A fork blocks until its original's tasks have run. On one of their threads, it could deadlock.
  host::WorkerPool forks{2};
  // So that ListWorlds and ListNodes answer even while every task is stuck on the volume.
  host::WorkerPool lists{2};
};

}  // namespace tickwell::cluster
