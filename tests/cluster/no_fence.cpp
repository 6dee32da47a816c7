// Linked in place of the real fence, to show that the tests would notice if that did nothing.
#include <cerrno>

#include "cluster/fence.h"

namespace tickwell::cluster {

// NOLINTBEGIN(readability-convert-member-functions-to-static,performance-unnecessary-value-param)
Fence::Fence(Etcd& etcd, const Membership& membership) : etcd_(etcd), membership_(membership) {}
Status Fence::Check(Lease /*lease*/) const { return {}; }
void Fence::Confirm(Lease /*lease*/, journal::Done done) { done({}); }
// NOLINTEND(readability-convert-member-functions-to-static,performance-unnecessary-value-param)

}  // namespace tickwell::cluster

// A successor removes the old owner's folder, which stops that owner too, but only after a moment.
// Without this, whether a write fell into that moment would be chance.
extern "C" int unlinkat(int /*directory*/, const char* /*path*/, int /*flags*/) noexcept {
  errno = EPERM;
  return -1;
}
