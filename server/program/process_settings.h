// What the server asks of the C library and the operating system.
#pragma once

#include <boost/asio/steady_timer.hpp>

namespace tickwell {

void PrepareForManyFiles();

// Left alone, the allocator hands the buffers of each large call back to the system at once, which
// is slow, and never hands back what despawning frees in the middle of its heap. This makes it keep
// all that is freed for a while, and hand it back whenever the timer fires.
void ReturnFreedMemoryNowAndThen(boost::asio::steady_timer& timer);

}  // namespace tickwell
