"""The content that one run uses: the operator's own, or a revision of the overlay."""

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
from rolecall.overlay import checking, trees
from rolecall.overlay.layout import Layout
from rolecall.overlay.syntax_check import Mistake


@dataclass(frozen=True)
class ActiveRevision:
    watch: Watch
    project: Path
    collection: Path = bundle.ROOT
    environment: Mapping[str, str] = field(default_factory=dict)
    revision: str = ""
    condition: Object | None = None  # RolesCurrent


class Revision:
    """It has its own warm Ansible. That and its files go once nothing holds it, so a run sees one revision whole."""

    def __init__(self, engine: Engine, project: Path, tree: trees.Tree) -> None:
        self._engine, self.tree, self.name = engine, tree, trees.revision(tree)
        self.layout = Layout(Path(tempfile.mkdtemp(prefix="overlay-", dir=engine.folder)).resolve(), project)
        self.environment = engine.preferring(self.layout.site, self.layout.project / "roles")
        self._holders = 1

    async def prepare(self, check_for: Collection[Watch] | None, environments: checking.Environments) -> "Revision":
        try:
            try:
                changed = await asyncio.to_thread(self.layout.build, self.tree)
            except (IsADirectoryError, NotADirectoryError, FileExistsError) as error:
                raise Mistake(f"{Path(error.filename).name} is a file in one place and a folder in another.") from None
            if check_for is not None:
                whole = {core: {**environment, **self.environment} for core, environment in environments.items()}
                await checking.check(self._engine, whole, self.layout, changed, check_for)
        except BaseException:
            self.release()
            raise
        return self

    def hold(self) -> "Revision":
        self._holders += 1
        return self

    def release(self) -> None:
        self._holders -= 1
        if not self._holders:
            self._engine.retire(self.environment)
            shutil.rmtree(self.layout.folder, ignore_errors=True)

    @contextlib.contextmanager
    def edition(self, watch: Watch, condition: Object) -> Iterator[ActiveRevision]:
        layout = self.hold().layout
        try:
            yield ActiveRevision(
                layout.moved(watch), layout.project, layout.collection, self.environment, self.name, condition
            )
        finally:
            self.release()
