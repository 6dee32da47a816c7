/* Tickwell in your own process: every call of the server, with no port and no disk.
 *
 *   tickwell_host* host = tickwell_open();
 *   const char* reply;
 *   tickwell_create_world(host, "", yaml, strlen(yaml), &reply);
 *   if (tickwell_call_json(host, "Step", "{\"with_hash\": true}", &reply) != 0) puts(reply);
 *   tickwell_close(host);
 *
 * The .proto files document the calls. A function returns gRPC's code, which is 0 for success. Its
 * reply is the result, or else the refusal's message. A reply ends with a 0 byte that its size does
 * not count, and stays valid until the host's next function. Pass null for a reply that you do not
 * need.
 *
 * One thread at a time may use a host, and different hosts share nothing. A host works only inside
 * these functions, so a real-time world runs the frame that it is owed when one is called.
 */
#ifndef TICKWELL_H
#define TICKWELL_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tickwell_host tickwell_host;

/* A host without worlds, which starts no thread. Null if there is no memory. */
tickwell_host* tickwell_open(void);
/* The same, but large frames and writes use up to this many threads, the caller's among them. They
 * never change a result. Null unless it is 1 to 1,024. */
tickwell_host* tickwell_open_with_threads(uint32_t threads);
/* Frees the host with all its worlds and streams. It takes null too. */
void tickwell_close(tickwell_host* host);

/* Makes a call such as "Modify". The request is JSON, or null for an empty one. The reply is JSON
 * with the names of the .proto files and the fields that are 0. `Snapshot`, `Record` and `Restore`
 * have the whole file in one message. */
int tickwell_call_json(tickwell_host* host, const char* call, const char* request,
                       const char** reply);
/* The same with protobuf's bytes, which is several times as fast. */
int tickwell_call(tickwell_host* host, const char* call, const void* request, size_t request_size,
                  const char** reply, size_t* reply_size);

/* Each begins a call that streams its replies, such as "Watch" or "WatchAreas", and sets `stream`.
 */
int tickwell_open_stream_json(tickwell_host* host, const char* call, const char* request,
                              uint64_t* stream, const char** message);
int tickwell_open_stream(tickwell_host* host, const char* call, const void* request,
                         size_t request_size, uint64_t* stream, const char** message);
/* Gives the stream's next message, in the form of its request. If there is none within `wait_ms`,
 * it returns 0 and the reply is null. A refusal closes the stream, as does the last piece of a
 * file. */
int tickwell_next(tickwell_host* host, uint64_t stream, uint32_t wait_ms, const char** reply,
                  size_t* reply_size);
void tickwell_close_stream(tickwell_host* host, uint64_t stream);

/* In the rest, `world` is a name, and empty or null means "default". */

/* Makes a world from the text of a world file, in YAML or JSON. The reply is that of `CreateWorld`,
 * and a refusal has a line and a column for each error. */
int tickwell_create_world(tickwell_host* host, const char* world, const char* text, size_t size,
                          const char** reply);
/* Only reads such a text. The reply is its `WorldConfig` in JSON, as for `UpdateConfig`. */
int tickwell_read_world_file(tickwell_host* host, const char* text, size_t size,
                             const char** reply);

/* Gives the bytes of a snapshot file. */
int tickwell_save_snapshot(tickwell_host* host, const char* world, const char** data, size_t* size);
/* Keeps the world's state and all its changes from now on, in place of any earlier recording of it.
 */
int tickwell_begin_recording(tickwell_host* host, const char* world, const char** message);
/* Gives the bytes of a recording file, from that beginning until now. The recording goes on. */
int tickwell_save_recording(tickwell_host* host, const char* world, const char** data,
                            size_t* size);
/* Makes a new world from a snapshot, or from a recording, which it replays and checks. The reply is
 * that of `Restore`. */
int tickwell_load(tickwell_host* host, const char* world, const void* data, size_t size,
                  const char** reply);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
