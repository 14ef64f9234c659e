"""A Redis Cluster of local processes, from the sandbox's packages, and a way to run our modules against it.

The modules expect one port for all nodes, so each server has a loopback address of its own.
"""

import contextlib
import os
import random
import signal
import socket
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.cluster import RedisCluster
from redis.retry import Retry

from rolecall_sandbox.packages import cache
from rolecall_sandbox.packages.conda import Conda
from tests.support import forked_module
from tests.support.waiting import eventually

PASSWORD = "the application's secret"
OPERATOR = {"username": "operator", "password": "an operator's secret"}


def programs(engine, version):
    packages = Conda((f"{engine}-server=={version}",))
    return packages.unpack(cache.Cache(cache.default_folder(), print)) / "usr/local/bin"


class Server:
    def __init__(self, program, folder, ip, port, settings):
        self.ip, self.port, self.pod = ip, port, folder.name
        folder.mkdir(parents=True)
        settings = {
            "bind": ip,
            "bind-source-addr": ip,
            "cluster-announce-ip": ip,
            "port": port,
            "logfile": "log",
            "save": "",
            "appendonly": "yes",
            "requirepass": PASSWORD,
            "masterauth": PASSWORD,
            "repl-diskless-sync-delay": 0,
            "cluster-enabled": "yes",
            "cluster-node-timeout": 5000,
            "cluster-allow-replica-migration": "no",
        } | settings
        lines = [f'{name} "{value}"' for name, value in settings.items()]
        lines.append(f'user {OPERATOR["username"]} on ">{OPERATOR["password"]}" ~* &* +@all')
        (folder / "server.conf").write_text("\n".join(lines))
        self.process = subprocess.Popen([program, "server.conf"], cwd=folder)
        self.client = self.connect()

    def connect(self, **options):
        client = redis.Redis(self.ip, self.port, password=PASSWORD, protocol=2, retry=Retry(NoBackoff(), 0), **options)
        client.response_callbacks.clear()
        return client

    def __call__(self, *command):
        return self.client.execute_command(*command)

    def identify(self):
        assert self.process.poll() is None, f"{self.pod} did not start"
        with contextlib.suppress(redis.ConnectionError):
            self.id = self("CLUSTER", "MYID").decode()
            return self.id

    def lines(self):
        return [line.split() for line in self("CLUSTER", "NODES").decode().splitlines()]

    def own_line(self):
        return next(line for line in self.lines() if "myself" in line[2])

    def is_master(self):
        return "master" in self.own_line()[2]

    def slots(self):
        spans = [span.split("-") for span in self.own_line()[8:] if not span.startswith("[")]
        return [[int(span[0]), int(span[-1])] for span in spans]

    def forks(self):
        if self.process.poll() is not None:
            return []
        return [
            int(pid) for pid in Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split()
        ]

    def stop(self):
        self.client.close()
        signal_all(self.forks(), signal.SIGKILL)
        self.process.kill()
        self.process.wait()


class Servers:
    """`owners` masters share the slots, and `empty` more have none. `replicas` lists the masters that have one.

    Unless it is `durable`, nodes.conf is kept in memory: Valkey syncs it to the disk for every slot that moves.
    """

    def __init__(self, engine, version, folder, owners=3, empty=1, replicas=(), durable=False, **settings):
        self.programs = programs(engine, version)
        self._plan = engine, folder, owners, empty, replicas, settings
        self._durable = durable
        self._cleanup = contextlib.ExitStack()
        self.all = []

    def __enter__(self):
        try:
            self._form(*self._plan)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def _form(self, engine, folder, owners, empty, replicas, settings):
        ips = [f"127.0.0.{number + 2}" for number in range(owners + empty + len(replicas))]
        self.port = _free_port(ips)
        state = folder if self._durable else self._cleanup.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm"))
        for number, ip in enumerate(ips):
            program = self.programs / f"{engine}-server"
            own = {"cluster-config-file": f"{state}/nodes-{number}.conf"}
            self.all.append(Server(program, folder / f"server-{number}", ip, self.port, settings | own))
            self._cleanup.callback(self.all[-1].stop)
        for epoch, server in enumerate(self.all, 1):
            eventually(server.identify, interval=0.02)
            server("CLUSTER", "SET-CONFIG-EPOCH", epoch)
        ends = [16384 * number // owners for number in range(owners + 1)]
        for server, (first, end) in zip(self.all, pairwise(ends), strict=False):
            server("CLUSTER", "ADDSLOTSRANGE", first, end - 1)
        for number, server in enumerate(self.all):
            for other in self.all[:number]:
                server("CLUSTER", "MEET", other.ip, self.port)
        eventually(self.agree, interval=0.05)
        for replica, master in zip(self.all[owners + empty :], replicas, strict=True):
            replica("CLUSTER", "REPLICATE", self.all[master].id)
        eventually(self.settled, interval=0.05)

    def masters(self):
        return [server for server in self.all if server.is_master()]

    def agree(self, servers=None):
        """These nodes, or all, see the same masters and the same owners for 16,384 slots, of which none is open.

        A move returns when the masters agree. Replicas hear of it by gossip, a moment later.
        """
        views = [{line[0]: (line[3], line[8:]) for line in server.lines()} for server in servers or self.all]
        assert all(view == views[0] for view in views), views
        assert set(views[0]) == {server.id for server in self.all}
        assert "[" not in "".join(span for _, spans in views[0].values() for span in spans), views[0]
        assert sum(last - first + 1 for server in self.all for first, last in server.slots()) == 16384
        return True

    def settled(self):
        for server in self.all:
            assert b"cluster_state:ok" in server("CLUSTER", "INFO")
            assert b"master_link_status:down" not in server("INFO", "replication")
        return self.agree()

    def client(self):
        return RedisCluster(self.all[0].ip, self.port, password=PASSWORD, protocol=2)

    def arguments(self, **arguments):
        nodes = [{"pod": server.pod, "ip": server.ip, "id": server.id} for server in self.masters()]
        return {"namespace": "none", "port": self.port, "nodes": nodes, **OPERATOR} | arguments

    def module(self, name, check_mode=False, **arguments):
        return forked_module.result_of(name, self.arguments(**arguments) | {"_ansible_check_mode": check_mode})

    def shards(self, leaving=()):
        """The input of the filter redis_slot_moves and the module redis_plan_moves."""
        return [
            {"pod": server.pod, "ip": server.ip, "id": server.id, "shard": shard, "slots": server.slots()}
            | {"leaving": server in leaving}
            for shard, server in enumerate(self.masters())
        ]


def signal_all(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def _free_port(ips):
    """Return a port that is free on all addresses, as is its bus port. Both are below the ephemeral range."""
    for port in random.sample(range(11000, 21000), 20):
        with contextlib.suppress(OSError):
            for address in [(ip, number) for ip in ips for number in (port, port + 10000)]:
                socket.create_server(address).close()
            return port
    raise AssertionError("found no free port")
