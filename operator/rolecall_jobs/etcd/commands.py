"""The commands that etcd's backup and restore Jobs run, each in its own container.

A backup runs `backup`, and with `prove` also `publish`. A restore runs `fetch` and `confirm`. Between the two
commands, containers with etcd's own image restore the snapshot and serve it as a scratch server.
"""

import datetime
import ipaddress
import json
import shutil

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from rolecall_jobs import read_ahead, reading, tls
from rolecall_jobs.context import Context, Result, with_retries
from rolecall_jobs.errors import AlreadyFilled, JobError, PermanentError
from rolecall_jobs.etcd import snapshot
from rolecall_jobs.etcd.member import Contents, Member
from rolecall_jobs.manifest import Manifest
from rolecall_jobs.request import SCRATCH, STORE_SECRETS, Request

# Keep these paths and the port in step with roles/etcd_cluster/backup/scratch.yml.j2.
WORK, DATA = SCRATCH / "restore", SCRATCH / "data"
SNAPSHOT, SCRATCH_PORT = WORK / "snapshot.db", 2378
_HANDOVER = WORK / "notes.json"  # what a Job's first command passes on to its second
# Once this file exists, the volume may become a member's, so no Job may overwrite it.
_FILLED = SCRATCH / "restored"
PLAIN_FILES = reading.PlainFiles((".db", ".snapshot"), several=False)


def backup(context: Context) -> Result:
    """Takes a snapshot, stores it and publishes it.

    With `prove` it does not publish, and leaves a copy of the stored snapshot for the scratch server.
    """
    draft, prove = context.draft, context.request.prove
    published = draft.published()
    if published and not prove:
        return draft.finish(published)
    if published:
        return fetch(context)
    member, live = with_retries(lambda: _connect_to_member(context.request), 30)
    if (lineage := context.request.lineage) and lineage.id != live.cluster_id:
        raise JobError(f"{context.request.host} is now another cluster: it was restored or created again meanwhile.")
    with draft.discarded_on_failure():
        begun = draft.begin(
            store="etcd",
            engine="etcd",
            version=member.version(),
            revision=live.revision,
            cluster_id=live.cluster_id,
            keys=live.keys,
        )
        file = draft.write("snapshot.db", read_ahead.blocks(member.snapshot()))
        finished = Manifest(**begun, files=[file])
        if prove:
            _prepare_scratch()
            with SNAPSHOT.open("wb") as copy:
                draft.verify(file, snapshot.SnapshotCheck(), copy)
            _HANDOVER.write_text(json.dumps({"attempt": draft.attempt, "manifest": finished.as_json().decode()}))
            return {}
        draft.verify(file, snapshot.SnapshotCheck())
        published = draft.publish(finished)
    return draft.finish(published)


def publish(context: Context) -> Result:
    """Publishes the backup once the scratch server has restored it and serves the expected revision."""
    draft = context.draft
    if published := draft.published():
        return draft.finish(published)
    handover = json.loads(_HANDOVER.read_text())
    taken = Manifest.model_validate_json(handover["manifest"])
    draft.resume(handover["attempt"], taken)
    with draft.discarded_on_failure():
        restored = _scratch_contents()
        if restored.revision < (taken.revision or 0):
            raise JobError(f"The snapshot restores to revision {restored.revision}, not {taken.revision} or later.")
        proven = taken.model_copy(update={"proven": True, "keys": restored.keys, "revision": restored.revision})
        published = draft.publish(proven)
    return draft.finish(published)


def fetch(context: Context) -> Result:
    """Downloads and verifies a snapshot, and checks that the Job's release of etcd can read it."""
    if _FILLED.exists():  # a tool such as Velero may re-create a Job that had finished
        raise AlreadyFilled
    found = context.find("etcd", PLAIN_FILES)
    ((path, record),) = found.files.items()
    _prepare_scratch()
    with SNAPSHOT.open("wb") as copy:
        reading.read(context.storage, path, record, context.key, snapshot.SnapshotCheck(), copy)
    url, server = context.storage.url(found.path), context.request.server
    written_by, server_minor = snapshot.data_version(SNAPSHOT), int(server.split(".")[1])
    if written_by and not written_by[1] <= server_minor <= written_by[1] + 1:
        why = "is too new for" if written_by[1] > server_minor else "is more than one minor version behind"
        minor = f"3.{written_by[1]}"
        raise PermanentError(f"{url} has data of etcd {minor}, which {why} {server}. Set spec.version to {minor}.x.")
    _HANDOVER.write_text(json.dumps({"location": url, "ancestors": found.ancestry}))
    return {}


def confirm(context: Context) -> Result:
    """Checks that the scratch server serves the restored data, and marks the volume as filled."""
    restored = _scratch_contents()
    if restored.revision == 1 and snapshot.has_revisions(SNAPSHOT):  # a new, empty etcd is at revision 1
        raise PermanentError("The restored server is empty, but the backup is not. Check spec.backup.podTemplate.")
    handover = json.loads(_HANDOVER.read_text())
    shutil.rmtree(WORK)
    _FILLED.touch()
    return {**handover, "clusterId": restored.cluster_id, "revision": restored.revision, "keys": restored.keys}


def _connect_to_member(request: Request) -> tuple[Member, Contents]:
    """Returns a connection to the live cluster, and what that member holds."""
    context = tls.client_context((STORE_SECRETS / "client-ca.crt").read_text()) if request.tls else None
    if context:
        context.load_cert_chain(STORE_SECRETS / "client.crt", STORE_SECRETS / "client.key")
    member = Member(request.host, 2379, context, (STORE_SECRETS / "operator-password").read_text())
    return member, member.contents()


def _scratch_contents() -> Contents:
    return with_retries(lambda: Member("127.0.0.1", SCRATCH_PORT).contents(), 60)


def _prepare_scratch() -> None:
    """Empties the scratch volume. It has never served a client, so it holds at most an earlier attempt."""
    for folder in (WORK, DATA):
        shutil.rmtree(folder, ignore_errors=True)
    WORK.mkdir()
    _write_root_certificate()


def _write_root_certificate() -> None:
    """Writes a self-signed certificate for the user root, which only the scratch server trusts.

    A snapshot keeps its users, whose passwords may be unknown. The Job logs in with this certificate instead.
    """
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


COMMANDS = {"backup": backup, "publish": publish, "fetch": fetch, "confirm": confirm}
