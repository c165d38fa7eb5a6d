"""The commands and nginx configuration of `deploy/`, as plain processes on 127.0.0.1.

with clustered(room=ROOM_FILE) as cluster:
    cluster.client("ada").get("me/")    # through nginx, over TLS
    cluster.processes["web-1"].kill()

Only addresses and paths differ from production. PostgreSQL and Redis are the cluster's own.
"""

import os
import random
import re
import secrets
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psycopg
import redis

from tests.support.deploy_files import DEPLOY, command, production_variables
from tests.support.processes import Process
from tests.support.server import PASSWORD, PATIENCE_SECONDS, Installation

_POSTGRESQL = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name))
PATH = os.pathsep.join(
    map(str, [Path(sys.executable).parent, *_POSTGRESQL[-1:], os.environ["PATH"], "/usr/sbin"])
)
#: PostgreSQL refuses to run as root.
AS_POSTGRES = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}
#: Below the ports that the kernel lends to outgoing connections, which could take a killed server's.
PORTS = range(20_000, 32_000)

_ports_given = set()


def program(name):
    return shutil.which(name, path=PATH)


def missing_programs():
    return [
        name for name in ("gunicorn", "nginx", "openssl", "postgres", "redis-server") if not program(name)
    ]


def free_port():
    while True:
        port = random.SystemRandom().choice(PORTS)
        with socket.socket() as trial:
            try:
                trial.bind(("127.0.0.1", port))
            except OSError:
                continue
        if port not in _ports_given:
            _ports_given.add(port)
            return port


def answers_http(port):
    def is_ready(process):
        try:
            return httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False, verify=False, timeout=30)
        except httpx.TransportError:
            return False

    return is_ready


def _has_printed(text):
    return lambda process: text in process.log


def write_nginx_files(folder, *, http, https, web, streams, upstreams="upstreams.conf"):
    """The deployed configuration with these ports, and a certificate for 127.0.0.1. Gives the command."""

    def servers(line):
        ports = {"8000": web, "8001": streams}[line[1]]
        return " ".join(f"server 127.0.0.1:{port}{line[2]};" for port in ports)

    (folder / "tls").mkdir(parents=True)
    ports = {"80": http, "443": https}
    main = (DEPLOY / "nginx" / "nginx.conf").read_text()
    (folder / "nginx.conf").write_text(
        re.sub(r"listen (\d+)", lambda line: f"listen 127.0.0.1:{ports[line[1]]}", main)
    )
    listed = (DEPLOY / "nginx" / upstreams).read_text()
    (folder / "upstreams.conf").write_text(re.sub(r"server \S+:(\d+)(.*);", servers, listed))
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=127.0.0.1"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run(["openssl", *request.split()], cwd=folder / "tls", check=True, capture_output=True)
    paths = {"nginx": program("nginx"), "/tmp": folder, "/etc/casino/nginx/nginx.conf": folder / "nginx.conf"}
    return [paths.get(word, word) for word in command("nginx")]


class Cluster(Installation):
    def __init__(self, folder, stack, variables):
        self._stack = stack
        self.processes = {}
        self.ports = {name: free_port() for name in ("postgresql", "redis", "http", "https", "streams")}
        self.url = f"https://127.0.0.1:{self.ports['https']}"
        self.database_url = f"postgresql://casino@127.0.0.1:{self.ports['postgresql']}/postgres"
        self.redis = stack.enter_context(redis.Redis("127.0.0.1", self.ports["redis"], retry=None))
        own = {
            "CASINO_SECRET_KEY": secrets.token_hex(32),
            "DATABASE_URL": self.database_url,
            "REDIS_URL": f"redis://127.0.0.1:{self.ports['redis']}/0",
            "WEB_CONCURRENCY": "1",
            "PYTHONUNBUFFERED": "1",
        }
        super().__init__(folder, production_variables() | own | variables)

    def add(self, name, words, is_ready, stop_signal=signal.SIGTERM, variables=None, **options):
        """A process that is stopped with the cluster. It is not yet started."""
        self.processes[name] = process = Process(
            [program(words[0]), *words[1:]],
            self.folder / f"{name}.log",
            is_ready,
            stop_signal,
            env=self.environment | (variables or {}),
            cwd=self.folder,
            **options,
        )
        self._stack.callback(process.stop)
        return process

    def add_web(self, name="web", application="casino.wsgi", **variables):
        """gunicorn, on `ports[name]`."""
        self.ports[name] = port = free_port()
        words = [application if word == "casino.wsgi" else word for word in command("web")]
        variables["GUNICORN_CMD_ARGS"] = f"--bind=127.0.0.1:{port}"
        return self.add(name, words, answers_http(port), variables=variables)

    def add_streams(self, **variables):
        port = self.ports["streams"]
        variables["UVICORN_PORT"] = str(port)
        return self.add("streams", command("streams"), answers_http(port), variables=variables)

    def add_worker(self, name):
        return self.add(name, command("worker"), _has_printed("[queues]"))

    def add_beat(self, name="beat"):
        return self.add(name, command("beat"), _has_printed("maxinterval"))

    def add_nginx(self):
        ports = self.ports
        words = write_nginx_files(
            self.folder / "nginx",
            http=ports["http"],
            https=ports["https"],
            web=[port for name, port in ports.items() if name.startswith("web")],
            streams=[ports["streams"]],
        )
        return self.add("nginx", words, answers_http(ports["http"]))

    def add_redis(self):
        words = [*command("redis"), "--port", self.ports["redis"]]
        return self.add("redis", words, _has_printed("Ready to accept connections"))

    def add_postgresql(self):
        data = self.folder / "postgresql"
        data.mkdir(mode=0o700)
        if AS_POSTGRES:
            shutil.chown(data, "postgres")
        options = "--username casino --auth trust --encoding UTF8 --no-locale --no-sync"
        subprocess.run(
            [program("initdb"), data, *options.split()],
            check=True,
            capture_output=True,
            cwd="/",
            **AS_POSTGRES,
        )

        def is_ready(process):
            try:
                psycopg.connect(self.database_url).close()
            except psycopg.OperationalError:
                return False
            return True

        words = [
            *command("postgresql"),
            "-D",
            data,
            "-h",
            "127.0.0.1",
            "-p",
            self.ports["postgresql"],
            "-k",
            "",
        ]
        return self.add("postgresql", words, is_ready, signal.SIGINT, **AS_POSTGRES)

    def client(self, username=None, *, source="127.0.0.1", direct=None):
        """For paths under /api/v1/, from a loopback address: through nginx, or `direct` to a process."""
        trust = ssl.create_default_context(cafile=None if direct else self.folder / "nginx/tls/fullchain.pem")
        url = f"http://127.0.0.1:{self.ports[direct]}" if direct else self.url
        client = httpx.Client(
            base_url=f"{url}/api/v1/",
            transport=httpx.HTTPTransport(verify=trust, local_address=source),
            headers={"X-Forwarded-Proto": "https"} if direct else {},
            trust_env=False,
            timeout=PATIENCE_SECONDS,
        )
        self._stack.enter_context(client)
        if username:
            signed_in = client.post("auth/login/", json={"username": username, "password": PASSWORD})
            client.headers["Authorization"] = f"Bearer {signed_in.raise_for_status().json()['token']}"
        return client


def start(*processes):
    for process in processes:
        process.start()
    for process in processes:
        process.wait_until_ready()


@contextmanager
def scratch_folder():
    """One that PostgreSQL's and nginx's own users can enter, as they cannot pytest's."""
    with tempfile.TemporaryDirectory(prefix="casino-cluster-") as name:
        folder = Path(name)
        folder.chmod(0o711)
        try:
            yield folder
        except Exception:
            for log in sorted(folder.glob("*.log")):
                print(f"== {log.name}\n{log.read_text(errors='replace')[-3000:]}", file=sys.stderr)
            raise


@contextmanager
def clustered(room=None, *, webs=1, workers=1, streams=True, nginx=True, **variables):
    """A running cluster: `web-1`…, `worker-1`…, and `beat` if there is a worker. Variables are settings."""
    with scratch_folder() as folder, ExitStack() as stack:
        cluster = Cluster(folder, stack, variables)
        start(cluster.add_postgresql(), cluster.add_redis())
        migrated = cluster.casino(*command("migrate")[1:])
        assert migrated.returncode == 0, migrated.stderr
        if room:
            cluster.load_room(room)
        start(
            *[cluster.add_web(f"web-{number + 1}") for number in range(webs)],
            *[cluster.add_worker(f"worker-{number + 1}") for number in range(workers)],
            *[cluster.add_beat()] if workers else [],
            *[cluster.add_streams()] if streams else [],
            *[cluster.add_nginx()] if nginx else [],
        )
        yield cluster
