"""The commands that backup and restore Jobs run for a RedisCluster or a Redis."""

from collections.abc import Iterator

from rolecall_jobs import reading
from rolecall_jobs.context import Context, Result, with_retries
from rolecall_jobs.errors import JobError, PermanentError
from rolecall_jobs.manifest import File, Manifest
from rolecall_jobs.redis import copying, scratch
from rolecall_jobs.redis.nodes import Cluster, Shard
from rolecall_jobs.redis.omissions import Omissions
from rolecall_jobs.redis.rdb import RdbCheck
from rolecall_jobs.redis.replay import Replay

PLAIN_FILES = reading.PlainFiles((".rdb",), several=True)


def backup(context: Context) -> Result:
    """Store one RDB for each shard, verify the files, and publish their manifest."""
    draft, cluster = context.draft, Cluster(context.request)
    if published := draft.published():
        return draft.finish(published)
    shards = with_retries(cluster.shards, 30)
    server = cluster.link(shards[0].ip).info("server")
    engine = "valkey" if "valkey_version" in server else "redis"
    with draft.discarded_on_failure():
        begun = draft.begin(store="redis", engine=engine, version=server[f"{engine}_version"])
        files = [
            draft.write(f"shard-{number:03}.rdb", copying.rdb(copying.source(cluster, shard)), slots=shard.slots)
            for number, shard in enumerate(shards)
        ]
        if cluster.is_sharded:
            _require_unmoved(cluster, shards)
        facts: Result = {"files": files}
        if context.request.prove:
            facts |= {"proven": True, "keys": _prove(context, files)}
        else:
            for file in files:
                draft.verify(file, RdbCheck())
        published = draft.publish(Manifest(**begun, **facts))
    return draft.finish(published)


def check(context: Context) -> Result:
    """Check a backup before any pod is created: each file is intact, loads in the new version, and can be copied."""
    found, engine = context.find("redis", PLAIN_FILES), context.request.server.split()[0]
    server = scratch.Scratch(context.request.server)
    omissions = Omissions(server)
    for path, rdb, databases in _loaded(context, found, server):
        if engine == "redis" and context.request.kind != "Redis" and (others := sorted(databases.keys() - {0})):
            raise PermanentError(
                f"{context.storage.url(path)} has keys in database {others[0]}, and a Redis Cluster has only "
                "database 0. Restore it into a Redis, or move them there and save it again."
            )
        if (last := max(databases, default=0)) >= context.request.databases:
            setting = "databases" if context.request.kind == "Redis" else "cluster-databases"
            raise PermanentError(
                f"{context.storage.url(path)} has keys in database {last}. Set spec.config.{setting} of the "
                f"{context.request.kind} to {last + 1} or more."
            )
        if not context.request.accept_omissions:
            omissions.inspect(rdb, databases)
    if omitted := omissions.describe():
        raise PermanentError(
            f"A restore copies keys and functions, and would leave out {omitted}. To restore the rest and create "
            "these again yourself, set spec.restoreFrom.acceptOmissions to true, or spec.acceptOmissions in a new "
            "RedisRestore."
        )
    return {"path": found.path, "checksum": found.manifest and found.manifest.checksum}


def load(context: Context) -> Result:
    """Copy the functions and keys of a backup into the new cluster."""
    found, server = context.find("redis", PLAIN_FILES), scratch.Scratch(context.request.server)
    replay = with_retries(lambda: Replay(Cluster(context.request)), 30)
    for path, _, databases in _loaded(context, found, server):
        record = found.files[path]
        replay.functions(server.link)
        for database in databases:
            replay.keys(server.link, database, record.slots if record else None)
    return {"location": context.storage.url(found.path), "ancestors": found.ancestry, **replay.finish()}


def _require_unmoved(cluster: Cluster, before: list[Shard]) -> None:
    """Fail if slots moved during the backup.

    A slot that moved away and back shows in the config epochs. A failover looks the same, so it fails the backup too.
    """
    try:
        if cluster.shards() != before:
            raise JobError("Slots moved or a master changed during the backup.")
    except JobError as error:
        raise JobError(f"{error} Keys may be missing from this backup, so it is discarded.") from None


def _prove(context: Context, files: list[File]) -> int:
    """Load each file into the scratch server, to prove that it can be restored. Return the number of keys."""
    server, keys = scratch.Scratch(context.request.server), 0
    omissions = Omissions(server)
    for file in files:
        rdb = RdbCheck()
        with scratch.RDB.open("wb") as copy:
            context.draft.verify(file, rdb, copy)
        databases = server.load(file.name, rdb.writer)
        keys += sum(databases.values())
        omissions.inspect(rdb, databases)
    if omitted := omissions.describe():
        raise PermanentError(
            f"The backup is not proven, and was discarded: a restore would leave out {omitted}. Set prove to false "
            "to keep such backups. They can be restored with spec.restoreFrom.acceptOmissions."
        )
    return keys


def _loaded(
    context: Context, found: reading.Found, server: scratch.Scratch
) -> Iterator[tuple[str, RdbCheck, dict[int, int]]]:
    """Load each file into the scratch server, and yield it while it is loaded."""
    for path, record in found.files.items():
        rdb = RdbCheck()
        with scratch.RDB.open("wb") as copy:
            reading.read(context.storage, path, record, context.key, rdb, copy)
        yield path, rdb, server.load(context.storage.url(path), rdb.writer)


COMMANDS = {"backup": backup, "check": check, "load": load}
