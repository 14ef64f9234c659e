"""etcd's backup command against a real server. etcdctl restores what it wrote, and reads the keys back."""

import base64
import contextlib
import functools
import hashlib
import json
import os
import select
import shutil
import socket
import subprocess
import threading
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519

from rolecall_jobs.context import Context
from rolecall_jobs.errors import JobError
from rolecall_jobs.etcd import commands, member
from rolecall_jobs.request import Request
from rolecall_jobs.storage import Volume
from tests.support.etcd_servers import LocalEtcd, local_etcd, program

PASSWORD = "the-operator's-pässword"
# More than the server may send ahead, so the stream also depends on flow control.
VALUES = {f"bulk:{number:02}": os.urandom(2**19).hex() for number in range(18)}


def write_certificate(folder, name, address):
    """Writes a self-signed certificate without a common name. It is Ed25519, which not every gRPC library can use."""
    key, now, pem = ed25519.Ed25519PrivateKey.generate(), datetime.now(UTC), serialization.Encoding.PEM
    subject = x509.Name([x509.NameAttribute(x509.NameOID.ORGANIZATION_NAME, name)])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), False)
        .sign(key, None)
    )
    (folder / f"{name}.crt").write_bytes(certificate.public_bytes(pem))
    (folder / f"{name}.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return certificate.public_bytes(pem)


def address_of(servers):
    return servers.members["s-etcd-0-0"]["ip"]


@pytest.fixture(scope="module", params=[("3.4.16", False), ("3.5.30", True)], ids=["3.4, plain", "3.5, TLS"])
def etcd(request, tmp_path_factory):
    (version, tls), folder = request.param, tmp_path_factory.mktemp("etcd")
    address, secrets = address_of(LocalEtcd(version, folder)), tmp_path_factory.mktemp("secrets")
    trusted = [write_certificate(secrets, name, address) for name in ("server", "client")]
    (secrets / "client-ca.crt").write_bytes(b"".join(trusted))
    with local_etcd(version, folder, size=1, tls=secrets if tls else None) as servers:
        servers.etcdctl("user", "add", f"{member.USER}:{PASSWORD}")
        servers.etcdctl("user", "grant-role", member.USER, "root")
        for key, value in VALUES.items():
            servers.etcdctl("put", key, input=value)
        yield servers


@pytest.fixture
def secrets(etcd, tmp_path, monkeypatch):
    """The Job's own copy of the store's Secret. The Job gives up at its first failure to connect."""
    folder = tmp_path / "secrets"
    shutil.copytree(etcd.tls, folder) if etcd.tls else folder.mkdir()
    (folder / "operator-password").write_text(PASSWORD)
    monkeypatch.setattr(commands, "STORE_SECRETS", folder)
    monkeypatch.setattr(commands, "with_retries", lambda attempt, _: attempt())
    return folder


@pytest.fixture
def volume(tmp_path):
    return Volume(tmp_path / "backups", "claim")


def back_up(etcd, volume, host=None):
    names = {part: {"namespace": "n", "name": part, "uid": part} for part in ("cluster", "backup")}
    request = Request(place={"path": "Z-backup"}, host=host or address_of(etcd), tls=bool(etcd.tls), **names)
    return commands.backup(Context(request, volume, None))


@contextlib.contextmanager
def relay(etcd, then_closes):
    """Yields an address that passes on etcd's first 2 MiB, and then closes the connection or stays silent."""
    address = address_of(etcd).rpartition(".")[0] + ".99"

    def serve():
        with listener.accept()[0] as client, socket.create_connection((address_of(etcd), 2379)) as server:
            passed = 0
            while passed < 2**21:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(2**16)):
                    return
                (server if source is client else client).sendall(data)
                passed += len(data)
            if then_closes:
                client.shutdown(socket.SHUT_WR)
            done.wait()

    with socket.create_server((address, 2379)) as listener:
        done, thread = threading.Event(), threading.Thread(target=serve, daemon=True)
        thread.start()
        try:
            yield address
        finally:
            done.set()


@contextlib.contextmanager
def restored(snapshot, version, folder):
    """Yields a server that etcd's own tool has filled from this snapshot."""
    servers, name = LocalEtcd(version, folder, size=1), "s-etcd-0-0"
    servers.members[name]["ip"] = address_of(servers).rpartition(".")[0] + ".98"
    peer = f"http://{address_of(servers)}:2380"
    flags = [f"--name={name}", f"--initial-cluster={name}={peer}", f"--initial-advertise-peer-urls={peer}"]
    command = [program(version, "etcdctl"), "snapshot", "restore", snapshot, f"--data-dir={folder / name}", *flags]
    subprocess.run(command, check=True, env={})
    try:
        servers.launch()
        yield servers
    finally:
        servers.kill(*servers.processes)


def test_a_backup_restores_to_every_value_and_its_status_agrees_with_etcdctl(etcd, secrets, volume, tmp_path):
    status, file = back_up(etcd, volume), tmp_path / "backups/Z-backup/snapshot.db"
    header = json.loads(etcd.etcdctl("get", "key", "-w", "json"))["header"]
    assert (status["clusterId"], status["revision"]) == (f"{header['cluster_id']:x}", header["revision"])
    assert (status["version"], status["keys"]) == (etcd.version, len(VALUES) + 1)
    assert status["checksum"] == f"sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}"
    with restored(file, etcd.version, tmp_path) as copy:
        found = json.loads(copy.etcdctl("get", "--prefix", "bulk:", "-w", "json"))["kvs"]
    assert dict((base64.b64decode(each[part]).decode() for part in ("key", "value")) for each in found) == VALUES


@pytest.mark.parametrize(("closes", "reason"), [(True, "the server closed it"), (False, "timed out")])
def test_a_stream_that_is_cut_or_falls_silent_leaves_nothing(etcd, secrets, volume, monkeypatch, closes, reason):
    if not closes:
        monkeypatch.setattr(commands, "Member", functools.partial(member.Member, timeout=1))
    with relay(etcd, closes) as address, pytest.raises(JobError, match=f"the connection failed .*{reason}"):
        back_up(etcd, volume, address)
    assert volume.files("") == {}


def test_a_wrong_password_is_reported_and_not_quoted(etcd, secrets, volume):
    (secrets / "operator-password").write_text("hunter2")
    with pytest.raises(JobError, match="authentication failed, invalid user ID or password") as refusal:
        back_up(etcd, volume)
    assert "hunter2" not in str(refusal.value) and volume.files("") == {}


def test_a_token_that_lapses_before_the_snapshot_is_replaced(etcd, secrets, volume, monkeypatch):
    snapshot = member.Member.snapshot

    def after_revoking_tokens(connection):
        etcd.etcdctl("user", "passwd", member.USER, "--interactive=false", input=PASSWORD)
        return snapshot(connection)

    monkeypatch.setattr(member.Member, "snapshot", after_revoking_tokens)
    assert back_up(etcd, volume)["size"] > len(VALUES) * 2**20


@pytest.mark.parametrize("etcd", [("3.5.30", True)], ids=["3.5, TLS"], indirect=True)
@pytest.mark.parametrize("stranger", ["client", "client-ca"])
def test_a_certificate_that_either_side_does_not_trust_is_refused(etcd, secrets, volume, stranger):
    write_certificate(secrets, stranger, address_of(etcd))
    reason = "certificate verify failed" if stranger == "client-ca" else ""
    with pytest.raises(JobError, match=f"the connection failed .*{reason}"):
        back_up(etcd, volume)
    assert volume.files("") == {}
