"""One revision of the overlay on disk, and the description of the content that a run uses."""

import asyncio
import contextlib
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rolecall import bundle
from rolecall.config.watch import Watch
from rolecall.engine.runner import Engine
from rolecall.kube.objects import Object
from rolecall.overlay import trees, validation
from rolecall.overlay.layout import Layout
from rolecall.overlay.syntax_check import InvalidOverlay


@dataclass(frozen=True)
class ActiveRevision:
    """The content for one run: a revision of the overlay, or the operator's own if `revision` is empty."""

    watch: Watch
    project: Path
    collection: Path = bundle.ROOT
    environment: Mapping[str, str] = field(default_factory=dict)
    revision: str = ""
    condition: Object | None = None  # the RolesCurrent condition


class Revision:
    """A revision's files and its own fork server.

    It is reference-counted and removed after its last user, so a run never sees a mix of two revisions.
    """

    def __init__(self, engine: Engine, project: Path, tree: trees.Tree) -> None:
        self._engine, self.tree, self.name = engine, tree, trees.revision(tree)
        self.layout = Layout(Path(tempfile.mkdtemp(prefix="overlay-", dir=engine.folder)).resolve(), project)
        self.environment = engine.search_first(self.layout.site, self.layout.project / "roles")
        self._references = 1

    async def prepare(self, check_for: Collection[Watch] | None, environments: validation.Environments) -> "Revision":
        """Writes the files, and validates them for the watches in `check_for` unless that is None."""
        try:
            try:
                changed = await asyncio.to_thread(self.layout.build, self.tree)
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

    def acquire(self) -> "Revision":
        self._references += 1
        return self

    def release(self) -> None:
        self._references -= 1
        if not self._references:
            self._engine.stop_servers(self.environment)
            shutil.rmtree(self.layout.folder, ignore_errors=True)

    @contextlib.contextmanager
    def activate(self, watch: Watch, condition: Object) -> Iterator[ActiveRevision]:
        layout = self.acquire().layout
        try:
            yield ActiveRevision(
                layout.relocated(watch), layout.project, layout.collection, self.environment, self.name, condition
            )
        finally:
            self.release()
