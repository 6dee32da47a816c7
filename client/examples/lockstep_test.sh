#!/usr/bin/env bash
# A lockstep replay test. Run it from the repository's root, with build/bin on the PATH.
set -euo pipefail

work=$(mktemp --directory)
tickwell-server --listen 127.0.0.1:0 --data-dir "$work/data" 2>"$work/log" &
server=$!
trap 'kill $server; wait $server; rm -r "$work"' EXIT
until TICKWELL_SERVER=$(grep --only-matching --perl-regexp 'listening on \K.*' "$work/log"); do
  kill -0 $server
  sleep 0.05
done
export TICKWELL_SERVER

# Stands in for your game: it plays one match in a world of its own, and records that.
play() {
  local -x TICKWELL_WORLD=$1
  local damage=$2
  tickwell create config/minimal.yaml
  tickwell spawn villager --count 100 --set Health=20..80 --seed 1
  tickwell step --frames 42
  tickwell modify 7 --add "Health=-$damage"
  tickwell step --frames 58
  tickwell record --out "$work/$TICKWELL_WORLD.recording"
} >/dev/null

# Two peers that send the same commands have the same world at every tick.
play host 12.5
play guest 12.5
tickwell diff "$work/host.recording" "$work/guest.recording"

# A recording that you keep with your tests must replay on every machine and later version.
tickwell replay "$work/host.recording"

# A peer that works its damage out a little differently is caught at once.
play faulty 12.500000001
if tickwell diff "$work/host.recording" "$work/faulty.recording"; then exit 1; fi
