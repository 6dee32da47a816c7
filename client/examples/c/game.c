/* Plays a world in this process, and rolls a late input in.
 *
 *   cc game.c $(pkg-config --cflags --libs tickwell) -o game && ./game match.recording
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tickwell.h>

static const char kWorld[] =
    "rewind_ticks: 8\n"
    "schemas: {vital: {attributes: [{name: Health, initial: 100}]}}\n"
    "entity_configs:\n"
    "  - name: troll\n"
    "    attributes: {}\n"
    "    thresholds: [{name: wounded, attribute: Health, below: 20}]\n"
    "entities: [{entity_config: troll, keys: [grog]}]\n";

static tickwell_host* host;
static const char* reply;

static void Check(int code) {
  if (code == 0) return;
  fprintf(stderr, "refused with code %d: %s\n", code, reply);
  exit(1);
}

static void Call(const char* call, const char* request) {
  Check(tickwell_call_json(host, call, request, &reply));
}

static void SaveRecording(const char* path) {
  size_t size = 0;
  Check(tickwell_save_recording(host, NULL, &reply, &size));
  FILE* file = fopen(path, "wb");
  if (file != NULL && fwrite(reply, 1, size, file) == size && fclose(file) == 0) return;
  perror(path);
  exit(1);
}

int main(int argc, char** argv) {
  host = tickwell_open();
  Check(tickwell_create_world(host, NULL, kWorld, strlen(kWorld), &reply));
  Check(tickwell_begin_recording(host, NULL, &reply));
  uint64_t watch = 0;
  Check(tickwell_open_stream_json(host, "Watch", "{}", &watch, &reply));
  Call("Step", "{\"frames\": 10}");

  /* A hit that was meant for tick 7 comes only now. */
  Call("Rewind", "{\"tick\": 6}");
  Call("Schedule",
       "{\"tick\": 7, \"key\": \"ann\", \"commands\": [{\"modify\": {\"keys\": [\"grog\"],"
       " \"add\": [{\"attribute\": \"Health\", \"values\": [-90]}]}}]}");
  Call("Step", "{\"frames\": 4}");

  do {
    Check(tickwell_next(host, watch, 0, &reply, NULL));
    if (reply != NULL) puts(reply);
  } while (reply != NULL);
  if (argc > 1) SaveRecording(argv[1]);
  tickwell_close(host);
  return 0;
}
