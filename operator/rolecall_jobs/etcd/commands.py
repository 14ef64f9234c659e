"""The steps of etcd's Jobs. Between two of ours, containers of etcd's own image restore the snapshot and serve it."""

import datetime
import ipaddress
import json
import shutil

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from rolecall_jobs import reading, tls
from rolecall_jobs.context import Context, Result, patiently
from rolecall_jobs.errors import JobError, Refusal
from rolecall_jobs.etcd import snapshot
from rolecall_jobs.etcd.gateway import Gateway
from rolecall_jobs.manifest import Manifest
from rolecall_jobs.request import SCRATCH, STORE_SECRETS, Request

# roles/backup/templates/etcd_scratch.yml.j2 has these too.
WORK, DATA = SCRATCH / "restore", SCRATCH / "data"
SNAPSHOT, SCRATCH_PORT = WORK / "snapshot.db", 2378
_NOTES = WORK / "notes.json"
# From here on the volume may become a member's. roles/etcd_cluster/tasks/restore/seed.yml knows the message.
_FILLED, _ALREADY_FILLED = SCRATCH / "restored", "The volume already holds restored data, and is left as it is."


def backup(context: Context) -> Result:
    """With `prove`, it stops before publishing, and leaves a copy of what it stored for the scratch server."""
    draft, prove = context.draft, context.request.prove
    published = draft.published()
    if published and not prove:
        return draft.finish(published)
    if published:
        return fetch(context)
    member, keys, header = patiently(lambda: _reach_a_member(context.request), 30)
    if (lineage := context.request.lineage) and lineage.id != _cluster_id(header):
        raise JobError(f"{context.request.host} is now another cluster: it was restored or created again meanwhile.")
    with draft.discarded_on_failure():
        begun = draft.begin(
            store="etcd",
            engine="etcd",
            version=member.call("maintenance/status")["version"],
            revision=int(header["revision"]),
            cluster_id=_cluster_id(header),
            keys=keys,
        )
        file = draft.write("snapshot.db", member.snapshot())
        finished = Manifest(**begun, files=[file])
        if prove:
            _prepare_scratch()
            with SNAPSHOT.open("wb") as copy:
                draft.verify(file, snapshot.SnapshotCheck(), copy)
            _NOTES.write_bytes(finished.as_json())
            return {}
        draft.verify(file, snapshot.SnapshotCheck())
        draft.publish(finished)
    return draft.finish(finished)


def publish(context: Context) -> Result:
    draft = context.draft
    if published := draft.published():
        return draft.finish(published)
    with draft.discarded_on_failure():
        taken = Manifest.model_validate_json(_NOTES.read_bytes())
        keys, header = _ask_the_scratch_server()
        if int(header["revision"]) < (taken.revision or 0):
            raise JobError(f"The snapshot restores to revision {header['revision']}, not {taken.revision} or later.")
        proven = taken.model_copy(update={"proven": True, "keys": keys, "revision": int(header["revision"])})
        draft.publish(proven)
    return draft.finish(proven)


def fetch(context: Context) -> Result:
    if _FILLED.exists():  # a backup tool may bring back a Job that had ended
        raise Refusal(_ALREADY_FILLED)
    found = context.find("etcd")
    ((path, record),) = found.files.items()
    _prepare_scratch()
    with SNAPSHOT.open("wb") as copy:
        reading.read(context.storage, path, record, context.key, snapshot.SnapshotCheck(), copy)
    url, server = context.storage.url(found.path), context.request.server
    has, wants = snapshot.data_version(SNAPSHOT), int(server.split(".")[1])
    if has and not has[1] <= wants <= has[1] + 1:
        why = "is too new for" if has[1] > wants else "is more than one minor version behind"
        raise Refusal(f"{url} has data of etcd 3.{has[1]}, which {why} {server}. Set spec.version to 3.{has[1]}.x.")
    _NOTES.write_text(json.dumps({"location": url, "ancestors": found.ancestry}))
    return {}


def confirm(context: Context) -> Result:
    keys, header = _ask_the_scratch_server()
    notes = json.loads(_NOTES.read_text())
    shutil.rmtree(WORK)
    _FILLED.touch()
    return {**notes, "clusterId": _cluster_id(header), "revision": int(header["revision"]), "keys": keys}


def _reach_a_member(request: Request) -> tuple[Gateway, int, dict[str, str]]:
    context = tls.trusting((STORE_SECRETS / "client-ca.crt").read_text()) if request.tls else None
    if context:
        context.load_cert_chain(STORE_SECRETS / "client.crt", STORE_SECRETS / "client.key")
    member = Gateway(request.host, 2379, context, (STORE_SECRETS / "operator-password").read_text())
    return member, *member.count_keys()


def _ask_the_scratch_server() -> tuple[int, dict[str, str]]:
    return patiently(lambda: Gateway("127.0.0.1", SCRATCH_PORT).count_keys(), 60)


def _cluster_id(header: dict[str, str]) -> str:
    return f"{int(header['cluster_id']):x}"


def _prepare_scratch() -> None:
    """The volume has never served a client: all that can be on it is an earlier attempt."""
    for folder in (WORK, DATA):
        shutil.rmtree(folder, ignore_errors=True)
    WORK.mkdir()
    _write_root_certificate()


def _write_root_certificate() -> None:
    """A snapshot keeps its users, whose passwords we may not have. Only the scratch server ever trusts this."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "root")])
    day = datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + 7 * day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), True)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    (WORK / "root.crt").write_bytes(certificate.public_bytes(pem))
    (WORK / "root.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
