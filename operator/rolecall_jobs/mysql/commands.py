"""The commands that backup and restore Jobs run for a MySQLCluster."""

import contextlib

from rolecall_jobs import read_ahead, reading
from rolecall_jobs.context import Context, Result, with_retries
from rolecall_jobs.errors import PermanentError
from rolecall_jobs.manifest import Manifest
from rolecall_jobs.mysql import dumping, snapshot, sources
from rolecall_jobs.mysql.dump_file import DumpFile
from rolecall_jobs.mysql.loading import Loader
from rolecall_jobs.mysql.plain_dump import PlainLoader
from rolecall_jobs.mysql.scratch import RUN, Scratch
from rolecall_jobs.request import SCRATCH

PLAIN_FILES = reading.PlainFiles((".sql", ".sql.gz"), several=False)
_NAME = "dump.sql.gz"
_MOST_NAMED = 10  # the result must fit in a container's termination message


def backup(context: Context) -> Result:
    """Stores a dump, verifies or proves it, and publishes its manifest."""
    draft, request = context.draft, context.request
    if published := draft.published():
        return draft.finish(published)
    with draft.discarded_on_failure():
        # The backup's time comes first, because the replica is then checked to have every write up to that time.
        begun = draft.begin(store="mysql", engine="mysql")
        source = with_retries(lambda: sources.choose(sources.instances(request)), 60)
        with snapshot.opened(source) as opened:
            version = opened.reader.value("SELECT @@version").partition("-")[0]
            dump = dumping.Dump(opened, source)
            file = draft.write(_NAME, dumping.compressed(read_ahead.blocks(dump.chunks())))
        taken = Manifest(
            **begun,
            version=version,
            files=[file],
            keys=dump.rows,
            gtid_executed=opened.gtid_executed,
            invalid_views=dump.invalid_views[:_MOST_NAMED] or None,
            proven=request.prove,
        )
        if request.prove:
            with contextlib.closing(Scratch(SCRATCH, RUN).connect()) as session:
                loader = Loader(session, "the new backup")
                draft.verify(file, DumpFile(loader.url, loader.write))
                _finish(loader, taken)
        else:
            draft.verify(file, DumpFile(file.name))
        published = draft.publish(taken)
    return draft.finish(published)


def restore(context: Context) -> Result:
    """Loads a backup or a plain dump onto the volume that is to be the first instance's."""
    scratch, database = Scratch(SCRATCH, RUN), context.request.database
    found = context.find("mysql", PLAIN_FILES)
    ((path, record),) = found.files.items()
    url, manifest = context.storage.url(path), found.manifest
    if manifest and database:
        raise PermanentError(f"A backup is restored whole, and {url} is one. Remove `database`.")
    # Loading takes far longer than reading, so a file that is damaged or cut short is refused first.
    checked = DumpFile(url)
    reading.read(context.storage, path, record, context.key, checked)
    with contextlib.closing(scratch.connect()) as session:
        loader = Loader(session, url) if manifest else PlainLoader(session, url, checked, database)
        reading.read(context.storage, path, record, context.key, DumpFile(url, loader.write))
        note = " ".join(_finish(loader, manifest))[:1000]
        scratch.keep(session, (manifest and manifest.gtid_executed) or "")
    return {"location": context.storage.url(found.path), "ancestors": found.ancestry, "keys": loader.rows, "note": note}


def _finish(loader: Loader, manifest: Manifest | None) -> list[str]:
    """Checks that all rows have arrived. Returns what the user should know, a sentence each."""
    notes = loader.finish()
    if manifest and loader.rows != manifest.keys:
        raise PermanentError(f"{loader.rows} rows were loaded from {loader.url}, and it should have {manifest.keys}.")
    if manifest and manifest.invalid_views:
        notes.append(f"Views that were invalid are only comments in the dump: {', '.join(manifest.invalid_views)}.")
    return notes


COMMANDS = {"backup": backup, "restore": restore}
