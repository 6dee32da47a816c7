// Linked in place of the real fence, to show that the tests would notice if that did nothing.
#include "cluster/fence.h"

namespace tickwell::cluster {

// NOLINTBEGIN(readability-convert-member-functions-to-static,performance-unnecessary-value-param)
Fence::Fence(Etcd& etcd, const Membership& membership) : etcd_(etcd), membership_(membership) {}
Status Fence::Check(Lease /*lease*/) const { return {}; }
void Fence::Confirm(Lease /*lease*/, journal::Done done) { done({}); }
// NOLINTEND(readability-convert-member-functions-to-static,performance-unnecessary-value-param)

}  // namespace tickwell::cluster
