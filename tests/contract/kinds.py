"""What the contract needs to know about each kind of store. A new store adds one class here, and to KINDS."""

import base64
import ssl

from tests.support.etcd_cluster import KEYS, Etcd
from tests.support.mysql_cluster import VERSION, Mysql
from tests.support.processes import overwrite
from tests.support.redis_cluster import Store, uri_connects
from tests.support.redis_replication import Replicated
from tests.support.waiting import eventually


class Contract:
    """The operations that are the same for every kind. A subclass defines:

    - SMALLEST: the cheapest spec that serves clients. It has a password.
    - REDUNDANT: the fields to add so that every pod's data has a copy in another pod.
    - FIRST_POD, SHARED: the first pod, and the objects that belong to no single pod, without the store's name prefix.
    - DAMAGE: a script that damages each kind of file on a server's volume.
    - REPAIR: what the status must mention when the first of those scripts has damaged the only copy.
    - FAILOVER_EVENT: the reason of the Event for a new primary.
    - `write`, `lookup`: access to keys through the Service, with an independent client.
    - SET: the word with which the store's own client writes a key, unless it overrides the `shell_*` methods.
    - CA: the Secret of the CA that signs the servers' certificate, without the store's name prefix.
    - `connects_with`: reads through the Service, given nothing but the data of the connection Secret.
    - `primary`, `secondary`: the names of two pods with the same data.
    - `swap_roles`: makes the secondary the primary, as a person would with the store's own client.
    """

    DATA = KEYS
    IN_CI = ()  # for a kind whose servers are too costly for the whole contract in CI: how the names of its tests start

    def primaries(self):
        """The names of all pods that lead. A kind with shards has several."""
        return {self.primary()}

    def shell_write(self, key, value):
        """The arguments with which the store's own client writes a key."""
        return self.SET, key, value

    def shell_read(self, key):
        return "get", key

    def shell_input(self, key):
        """What a person types into that client to read a key."""
        return f"get {key}\n"

    def change_a_role(self):
        """Changes a server's role by hand. Returns the reason of the Event that must follow, and words in it."""
        new = self.secondary()
        self.swap_roles()
        return self.FAILOVER_EVENT, f"{new} is now"

    def pod_to_freeze(self):
        """A pod that must be kept while its server is frozen."""
        return self.primary()

    def volumes_in_use(self):
        found = self.children("persistentvolumeclaims").items()
        used = {name: pvc["metadata"] for name, pvc in found if "replaced" not in pvc["metadata"]["labels"].values()}
        return {name: metadata["uid"] for name, metadata in used.items()}

    def served_certificate(self):
        """The certificate that a client sees. etcd shows its own before it asks for a client's."""
        host = f"{self.name}.{self.namespace.domain}"
        script = f"import ssl; print(ssl.get_server_certificate(({host!r}, {self.PORT})))"
        return ssl.PEM_cert_to_DER_cert(self.namespace.cluster.inside("python", "-c", script).stdout.strip())

    def declare(self, **spec):
        """Applies the smallest spec with these fields, and does not wait."""
        self.apply(**self.small | self.SMALLEST | spec)
        return self

    def start(self, **spec):
        """Returns when the store is Ready and holds DATA."""
        self.declare(**spec).wait_for()
        eventually(lambda: self.write(self.DATA) or True)  # until kube-proxy has the Service
        return self

    def assert_holds(self, wanted):
        """Waits until the store has these keys and values. A value of None means that the key must not exist."""

        def check():
            assert self.lookup(list(wanted)) == wanted
            return True

        eventually(check, timeout=30)


class EtcdContract(Contract, Etcd):
    ID, LABEL = "etcd", "etcd-cluster"
    SET = "put"
    SMALLEST = {"version": "3.5.30", "size": 1, "auth": {"enabled": True}}  # noqa: RUF012
    REDUNDANT = {"size": 3}  # noqa: RUF012
    FIRST_POD, CA = "etcd-0-0", "etcd-ca"
    SHARED = (
        ("ConfigMap", "etcd-members"),
        ("Secret", "etcd-system"),
        ("Secret", "client-tls"),
        ("Service", "etcd-peers"),
        ("PodDisruptionBudget", "etcd"),
    )
    REPAIR, FAILOVER_EVENT = "EtcdRestore", "LeaderChanged"
    DAMAGE = {  # noqa: RUF012
        "log": overwrite("data/member/wal/*.wal", 500),
        "emptied log": "truncate -s 0 data/member/wal/*.wal",
        "database": "truncate -s 12288 data/member/snap/db",
        "unreadable database": "chmod 0 data/member/snap/db",
    }

    def primary(self):
        return self.leader()

    def secondary(self):
        return self.followers()[0]

    def swap_roles(self):
        self.etcdctl("move-leader", self.ids()[self.secondary()], pods=[self.primary()])

    def accepts(self, password):
        return self.etcdctl(f"--user=root:{password}", "get", "key:0", login=False, check=False).returncode == 0

    def connects_with(self, secret):
        flags = [f"--endpoints={secret['uri']}", f"--user={secret['username']}", f"--password={secret['password']}"]
        return self.run_etcdctl(flags, secret, "get", "key:0", check=False).returncode == 0

    def server_ids(self):
        """The IDs of the servers that, according to the status, have a complete copy of their data."""
        return {each["id"] for each in self.members().values() if each["healthy"] and each["role"] != "learner"}

    def write(self, keys):
        self.put(keys)

    def lookup(self, keys):
        items = self.ask("get", "--prefix", "").get("kvs", [])
        found = {base64.b64decode(item["key"]).decode(): base64.b64decode(item["value"]).decode() for item in items}
        return {key: found.get(key) for key in keys}


class RedisContract(Contract, Store):
    ID, LABEL = "redis", "redis-cluster"
    SET = "set"
    SMALLEST = {"shards": 3, "replicasPerShard": 0}  # noqa: RUF012
    REDUNDANT = {"replicasPerShard": 1}  # noqa: RUF012
    FIRST_POD, CA = "shard-0-0", "redis-ca"
    SHARED = (
        ("ConfigMap", "redis-config"),
        ("Secret", "redis-system"),
        ("Service", "redis-nodes"),
        ("PodDisruptionBudget", "redis"),
        ("NetworkPolicy", "redis"),
    )
    REPAIR, FAILOVER_EVENT = "check-aof --fix", "MasterChanged"
    DAMAGE = {  # noqa: RUF012
        "log": overwrite("appendonlydir/*.incr.aof", 500),
        "base": overwrite("appendonlydir/*.base.rdb", 20),
        "identity": "echo va >> nodes.conf",
        "unreadable log": "chmod 0 appendonlydir/*.incr.aof",
        "manifest": "sed -i '/ type i/d' appendonlydir/*.manifest",
    }

    def primary(self):
        return self.masters()[0]

    def primaries(self):
        return set(self.masters())

    def secondary(self):
        return next(pod for pod, node in self.nodes().items() if node["role"] == "replica")

    def swap_roles(self):
        assert self.cli(self.secondary(), "cluster", "failover") == "OK"

    def accepts(self, password):
        return self.ask(password=password, check=False).returncode == 0

    def connects_with(self, secret):
        return uri_connects(self.namespace.cluster, secret)

    def ask(self, **options):
        if self.namespace.get(self.resource)["spec"]["tls"]["enabled"]:
            options.setdefault("ca", self.secret("tls", "ca.crt"))
        return super().ask(**options)

    def server_ids(self):
        """The IDs of the servers that, according to the status, have a complete copy of their data."""
        shards = [each["nodes"] for each in self.status()["shards"]]
        whole = [nodes for nodes in shards if [node["role"] for node in nodes].count("master") == 1]
        return {node["id"] for nodes in whole for node in nodes if "id" in node}

    def write(self, keys):
        self.ask(write=keys)

    def lookup(self, keys):
        return dict(zip(keys, self.ask(read=keys)["values"], strict=True))


class ReplicatedContract(Contract, Replicated):
    ID, LABEL = "replicated", "redis-replication"
    SMALLEST = {"instances": 1}  # noqa: RUF012
    REDUNDANT = {"instances": 2}  # noqa: RUF012
    FIRST_POD, CA, SET = "redis-0", "redis-ca", "set"
    SHARED = (*RedisContract.SHARED[:-1], ("Service", "replicas"))
    REPAIR, FAILOVER_EVENT = RedisContract.REPAIR, "PrimaryChanged"
    DAMAGE = {name: script for name, script in RedisContract.DAMAGE.items() if name != "identity"}  # noqa: RUF012

    def secondary(self):
        return self.replicas()[0]

    def swap_roles(self):
        assert self.cli(self.primary(), "failover") == "OK"

    def connects_with(self, secret):
        return uri_connects(self.namespace.cluster, secret)

    def accepts(self, password):
        return self.ask(password=password, check=False).returncode == 0

    def server_ids(self):
        """The IDs of the servers that, according to the status, have a complete copy of their data."""
        return {each["id"] for each in self.pods().values() if each["role"] in ("primary", "replica")}

    def write(self, keys):
        self.ask(write=keys)

    def lookup(self, keys):
        return dict(zip(keys, self.ask(read=keys)["values"], strict=True))


class MysqlContract(Contract, Mysql):
    ID, LABEL = "mysql", "mysql-cluster"
    SMALLEST = {"version": VERSION, "instances": 1, "storage": {"size": "1Gi"}}  # noqa: RUF012
    REDUNDANT = {"instances": 3}  # noqa: RUF012
    FIRST_POD, CA = "mysql-0-0", "mysql-ca"
    SHARED = (
        ("ConfigMap", "mysql-config"),
        ("Secret", "mysql-system"),
        ("Secret", "tls"),
        ("Service", "mysql-nodes"),
        ("Service", "replicas"),
        ("PodDisruptionBudget", "mysql"),
    )
    IN_CI = ("test_shell_", "test_objects_under_its_names")
    REPAIR = "innodb_force_recovery"
    DAMAGE = {  # noqa: RUF012
        "dictionary": "truncate -s 4096 data/mysql.ibd",
        "unreadable system tablespace": "chmod 0 data/ibdata1",
    }

    def secondary(self):
        return self.replicas()[0]

    def shell_write(self, key, value):
        return "-e", f"REPLACE INTO test.pairs VALUES ('{key}', '{value}')"

    def shell_read(self, key):
        return "-e", self.shell_input(key)

    def shell_input(self, key):
        return f"SELECT v FROM test.pairs WHERE k = '{key}';\n"

    def change_a_role(self):
        """Only the operator chooses the primary, so it undoes the change."""
        self.sql(pod := self.secondary(), "SET GLOBAL read_only = OFF")
        return "PrimaryDemoted", pod

    def pod_to_freeze(self):
        """A frozen primary loses its pod once it is replaced, since its clients would wait for ever."""
        return self.secondary()

    def served_certificate(self):
        return self.ask("SHOW STATUS LIKE 'Ssl_server_not_after'")

    def accepts(self, password):
        return self.ask("DO 0", password=password, check=False).returncode == 0

    def connects_with(self, secret):
        login = {key: secret[key] for key in ("host", "username", "password")} | {"ca": secret["ca.crt"]}
        return self.ask("DO 0", **login, check=False).returncode == 0

    def server_ids(self):
        return {each["id"] for each in self.pods().values() if each["role"] in ("primary", "replica")}


KINDS = (EtcdContract, RedisContract, ReplicatedContract, MysqlContract)
