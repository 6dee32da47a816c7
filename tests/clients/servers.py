"""Real servers on loopback, to kill and to start again."""

import json
import os
import re
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

from driver import PATIENCE_SECONDS

WORLD = Path(__file__).with_name("world.yaml")


def wait_until(condition):
    """Returns the condition's first true result."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def reserve_port():
    """Returns a socket whose port refuses connections, and that port's address."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    return holder, f"127.0.0.1:{holder.getsockname()[1]}"


class Process:
    """A program whose output goes to a file."""

    def __init__(self, command, log):
        self._log = log
        # A developer's own settings must not reach the servers under test.
        environment = {"PATH": os.environ["PATH"]}
        with log.open("w") as file:
            self._process = subprocess.Popen(
                command, stdout=file, stderr=file, env=environment
            )

    def await_log(self, pattern):
        def search():
            log = self._log.read_text(errors="replace")
            assert self._process.poll() is None, f"it exited:\n{log}"
            return re.search(pattern, log)

        return wait_until(search)

    def kill(self):
        self._process.kill()
        self._process.wait()


class Server:
    """A server that stores its worlds, and keeps its ports when it is restarted."""

    def __init__(self, command, log, uses_http):
        self._command = [*command, "--config", WORLD, "--threads", "1"]
        if uses_http:
            self._command.append("--http-writes")
        self._log = log
        self._grpc = self._http = "127.0.0.1:0"
        self._uses_http = uses_http

    @property
    def address(self):
        """Where the client under test calls it."""
        return self._http if self._uses_http else self._grpc

    def start(self):
        ports = ["--listen", self._grpc, "--http", self._http]
        self._process = Process([*self._command, *ports], self._log)
        self._grpc = self._process.await_log(r"listening on (\S+)\n")[1]
        self._http = self._process.await_log(r"https?://(127\.0\.0\.1:\d+)\D")[1]

    def kill(self):
        self._process.kill()

    def restart(self):
        self.kill()
        self.start()

    def read(self, call, **request):
        """Asks the server itself, so that no client is the judge of its own work."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        url = f"http://{self._http}/v1/{call}"
        with opener.open(url, json.dumps(request).encode(), PATIENCE_SECONDS) as reply:
            return json.load(reply)

    def count_calls(self, method):
        """Those that have ended since it was started."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(
            f"http://{self._http}/metrics", None, PATIENCE_SECONDS
        ) as page:
            pattern = rf'tickwell_calls_total{{.*method="{method}".*}} (\d+)'
            return sum(map(int, re.findall(pattern, page.read().decode())))

    def entity(self, key):
        return self.read("GetEntities", keys=[key], projected=True)["entities"][0]

    def value(self, key, attribute):
        return self.entity(key)["attributes"][attribute]


class Etcd(Process):
    """An etcd of one member."""

    def __init__(self, program, directory):
        # etcd has to know its ports before it listens.
        (first, self.address), (second, peer) = reserve_port(), reserve_port()
        first.close()
        second.close()
        flags = [
            f"--data-dir={directory / 'etcd'}",
            f"--listen-client-urls=http://{self.address}",
            f"--advertise-client-urls=http://{self.address}",
            f"--listen-peer-urls=http://{peer}",
            f"--initial-advertise-peer-urls=http://{peer}",
            f"--initial-cluster=default=http://{peer}",
        ]
        super().__init__([program, *flags], directory / "etcd.log")


class Nginx(Process):
    """A reverse proxy, whose only route has the given directives."""

    def __init__(self, program, directory, uses_http, route):
        holder, self.address = reserve_port()
        holder.close()
        buffers = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (directory / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid nginx.pid; error_log stderr info;
            events {{}}
            http {{
                access_log off;
                {" ".join(f"{name}_temp_path {name};" for name in buffers)}
                server {{
                    listen {self.address} {"" if uses_http else "http2"};
                    location / {{ {route} }}
                }}
            }}""")
        flags = ["-p", directory, "-c", "nginx.conf", "-e", "stderr"]
        super().__init__([program, *flags], directory / "nginx.log")
