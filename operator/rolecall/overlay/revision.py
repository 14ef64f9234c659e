"""One revision of the overlay on disk, and the description of the content that a run uses."""

import asyncio
import contextlib
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.engine.runner import Engine
from rolecall.kube.objects import Object
from rolecall.overlay import origin, trees, usage, validation
from rolecall.overlay.layout import FOLDER_PREFIX, Layout
from rolecall.overlay.syntax_check import InvalidOverlay


@dataclass(frozen=True)
class ActiveRevision:
    """The content for one run: a revision of the overlay, or the operator's own if `revision` is empty."""

    watch: Watch
    project: Path
    collection: Path
    environment: Mapping[str, str] = field(default_factory=dict)
    revision: str = ""
    condition: Object | None = None  # the RolesCurrent condition
    unapplied_edits: Sequence[str] = ()  # the outdated units of the overlay that this watch would have used


class Revision:
    """A revision's files and its own fork server.

    It is reference-counted and removed after its last user, so a run never sees a mix of two revisions.
    """

    def __init__(self, engine: Engine, project: Path, tree: trees.Tree, copied_roles: trees.Tree | None = None) -> None:
        """`tree` is the overlay, which may be empty. It goes over the project's `copied_roles`."""
        self._engine, self.tree, self._copied_roles = engine, tree, copied_roles or {}
        self.name = trees.revision(tree or self._copied_roles)
        self.layout = Layout(Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX, dir=engine.folder)).resolve(), project)
        self.environment = engine.search_first(self.layout.site, self.layout.project / "roles")
        self.outdated: Mapping[str, str] = {}  # the units that are left out, each with what to do
        self._unapplied: dict[tuple[str, str], list[str]] = {}
        self._references = 1

    async def prepare(
        self, check_for: Collection[Watch] | None, environments: validation.Environments, in_part: bool = False
    ) -> "Revision":
        """Writes the files, and validates them for the watches in `check_for` unless that is None.

        With `in_part`, edits that were made for another release are left out. Otherwise they make it invalid.
        """
        try:
            try:
                applied = await asyncio.to_thread(self._files_to_apply, in_part)
                changed = await asyncio.to_thread(self.layout.build, applied, self._copied_roles)
            except trees.Unreadable as error:
                raise InvalidOverlay(str(error)) from None
            except (IsADirectoryError, NotADirectoryError, FileExistsError) as error:
                raise InvalidOverlay(
                    f"{Path(error.filename).name} is a file in one place and a folder in another."
                ) from None
            if check_for is not None:
                merged = {core: {**environment, **self.environment} for core, environment in environments.items()}
                await validation.check(self._engine, merged, self.layout, changed, check_for)
        except BaseException:
            self.release()
            raise
        return self

    def _files_to_apply(self, in_part: bool) -> trees.Tree:
        own = usage.namesakes(self.layout.original)
        if shadowed := sorted(origin.records(self.tree).keys() & own):
            raise InvalidOverlay(
                f"{shadowed[0]} is a copy of the bundled role, but the operator's project has a role of its own with "
                "that name. Rename the project's role, or replace it with this copy, and build a new image."
            )
        self.outdated = origin.outdated(self.tree, ignored=own)
        if self.outdated and not in_part:
            raise InvalidOverlay(" ".join(self.outdated.values()))
        return origin.without(self.tree, self.outdated)

    def _unapplied_edits(self, watch: Watch) -> list[str]:
        if self.outdated and (watch.group, watch.kind) not in self._unapplied:
            used = usage.of(self.layout.original, [watch]).bundled
            self._unapplied[watch.group, watch.kind] = sorted(self.outdated.keys() & {*used, origin.PLUGINS})
        return self._unapplied.get((watch.group, watch.kind), [])

    def acquire(self) -> "Revision":
        self._references += 1
        return self

    def release(self) -> None:
        self._references -= 1
        if not self._references:
            self._engine.stop_servers(self.environment)
            shutil.rmtree(self.layout.folder, ignore_errors=True)

    @contextlib.contextmanager
    def activate(self, watch: Watch, condition: Object | None) -> Iterator[ActiveRevision]:
        layout = self.acquire().layout
        try:
            yield ActiveRevision(
                layout.relocated(watch),
                layout.project,
                layout.collection,
                self.environment,
                self.name,
                condition,
                self._unapplied_edits(watch),
            )
        finally:
            self.release()
