"""Polls the overlay's source, activates each revision that is valid, and otherwise keeps the last valid one."""

import asyncio
import contextlib
import dataclasses
import json
import logging
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.engine.runner import Engine
from rolecall.errors import UsageError
from rolecall.kube import selectors
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Object
from rolecall.overlay import sources, trees
from rolecall.overlay.revision import ActiveRevision, Revision
from rolecall.overlay.syntax_check import InvalidOverlay
from rolecall.run import hooks

log = logging.getLogger(__name__)

_POLL_SECONDS, _RETRY_SECONDS = 1.5, 10.0
_NOT_LOADED = object()


@dataclass(frozen=True)
class Settings:
    source: sources.Source
    # Stores the last valid overlay; without it, an invalid one prevents start-up.
    saved_in: sources.ConfigMap | None = None


class OverlayManager:
    def __init__(
        self,
        client: Client,
        engine: Engine,
        project: Path,
        watches: Collection[Watch],
        settings: Settings | None,
        environment_for: Callable[[Watch], Mapping[str, str]],
    ) -> None:
        self._client, self._engine, self._project, self._watches = client, engine, project, watches
        self._settings = settings
        self._environments = {watch.core: environment_for(watch) for watch in watches}  # for validation
        self._active: dict[str, Revision] = {}
        self._version: object = _NOT_LOADED
        self._saved: sources.OverlayStatus | None = None
        self.status = sources.OverlayStatus()

    @property
    def has_canaries(self) -> bool:
        return bool(self.status.selector)

    @contextlib.contextmanager
    def revision_for(self, watch: Watch, resource: Object) -> Iterator[ActiveRevision]:
        """Yields the revision, stable or canary, for one run, and keeps its files until the block ends."""
        status = self.status
        is_canary = status.selector and selectors.matches(
            selectors.parse(status.selector), resource["metadata"].get("labels")
        )
        revision = self._active.get("canary" if is_canary else "stable")
        ran = (
            f"revision {revision.name}{', as a canary' if is_canary else ''}"
            if revision
            else "the operator's own roles"
        )
        condition = {"status": "True", "reason": "Canary" if is_canary else "Published", "message": f"Ran {ran}."}
        if status.problems:
            message = f"Ran {ran}. {' '.join(status.problems.values())}"
            condition = {"status": "False", "reason": "RevisionRefused", "message": message}
        if revision:
            with revision.activate(watch, condition) as active:
                yield active
        else:
            yield ActiveRevision(watch, self._project, condition=condition if status.problems else None)

    async def start(self) -> None:
        """Loads the overlay. Wait for this before the first run, or that would run without the overlay."""
        for name in (str(file.relative_to(self._project)) for file in self._project.glob("hooks/*/*.y*ml")):
            if problem := hooks.problem(name, self._watches):
                log.warning("%s", problem)
        while self._settings and self._version is _NOT_LOADED:
            try:
                await self._load_saved(self._settings)
                await self._load_source(self._settings, await self._settings.source.version(self._client))
            except ApiError as error:
                if not self._settings.saved_in:
                    raise UsageError(f"--overlay: {error}") from None
                log.warning("Cannot read the overlay %s yet, and will retry: %s", self._settings.source, error)
                if self._active:
                    return
                await asyncio.sleep(_POLL_SECONDS)
        if self._settings and not self._settings.saved_in and self.status.problems:
            raise UsageError(f"--overlay: {' '.join(self.status.problems.values())}")

    async def follow(self, on_change: Callable[[], None]) -> None:
        """Polls the source forever, and calls `on_change` when the active revisions or their problems change."""
        last = self._version
        while settings := self._settings:
            await asyncio.sleep(_POLL_SECONDS)
            before = self.status
            try:
                version = await settings.source.version(self._client)
                # A folder may be half written, so it must look the same in two polls.
                is_unchanged = version == last or isinstance(settings.source, sources.ConfigMap)
                last = version
                if is_unchanged and version != self._version:
                    await self._load_source(settings, version)
                    if dataclasses.replace(before, seen=self.status.seen) != self.status:
                        on_change()
                await self._save(settings)
            except (ApiError, OSError) as error:
                log.warning("Cannot sync the overlay %s. Runs keep their current roles: %s", settings.source, error)
                await asyncio.sleep(_RETRY_SECONDS)

    async def _load_saved(self, settings: Settings) -> None:
        found = await self._client.get(settings.saved_in.key.path) if settings.saved_in else None
        with contextlib.suppress(trees.Unreadable, InvalidOverlay, ValueError):
            self._saved = sources.OverlayStatus.of(found) if found else None
            await self._activate(sources.tree_in(found), checked=True)

    async def _load_source(self, settings: Settings, version: object) -> None:
        try:
            await self._activate(await settings.source.read(self._client), checked=False)
        except trees.Unreadable as error:
            problems = {"stable": f"The overlay {settings.source} is refused: {error}"}
            self.status = dataclasses.replace(self.status, seen="", problems=problems)
        self._version = version
        for problem in self.status.problems.values():
            log.warning("%s", problem)

    async def _activate(self, tree: trees.Tree, checked: bool) -> None:
        """Switches stable and canary together, so that a promotion never puts a canary back on the old revision."""
        stable, canary, selector = trees.split(tree)
        ready: dict[str, Revision] = {}
        problems: dict[str, str] = {}
        with contextlib.ExitStack() as on_error:
            for slot, files in (("stable", stable), ("canary", canary)):
                try:
                    if files and slot == "canary":
                        _check_selector(selector)
                    if files:
                        ready[slot] = await self._revision(files, checked, ready.values())
                except InvalidOverlay as error:
                    problems[slot] = f"Revision {trees.revision(files)} is refused: {error}"
                if slot in ready:
                    on_error.callback(ready[slot].release)
            on_error.pop_all()
        # A refused revision changes nothing. If it was meant to replace the canary, the canary stays too.
        kept = {*problems, *(["canary"] if problems and not canary else [])} & self._active.keys()
        ready |= {slot: self._active[slot].acquire() for slot in kept}
        selector = self.status.selector if "canary" in kept else selector if "canary" in ready else ""
        old, self._active = self._active, ready
        names = {slot: revision.name for slot, revision in ready.items()}
        if names != {slot: revision.name for slot, revision in old.items()}:
            canaries = f", and {names['canary']} for {selector}" if "canary" in names else ""
            log.info("The roles are now %s%s", names.get("stable", "the operator's own"), canaries)
        self.status = sources.OverlayStatus(trees.revision(tree), selector=selector, problems=problems, **names)
        for revision in old.values():
            revision.release()

    async def _revision(self, files: trees.Tree, checked: bool, pending: Collection[Revision]) -> Revision:
        name = trees.revision(files)
        if known := next((each for each in (*self._active.values(), *pending) if each.name == name), None):
            return known.acquire()
        revision = Revision(self._engine, self._project, files)
        return await revision.prepare(None if checked else self._watches, self._environments)

    async def _save(self, settings: Settings) -> None:
        """Saves the active revisions for the next operator process, and the result for `rolecall publish` to read."""
        status = self.status
        if not settings.saved_in or status == self._saved or (not self._saved and not self._version):
            return
        files = {slot: revision.tree for slot, revision in self._active.items()}
        tree = trees.joined(files.get("stable", {}), files.get("canary", {}), status.selector)
        data = {"verdict.json": json.dumps(dataclasses.asdict(status), indent=1)}
        try:
            manifest = await asyncio.to_thread(settings.saved_in.holding, tree, data)
        except UsageError as error:
            log.warning("Cannot save the last valid overlay, so a restarted operator cannot fall back to it. %s", error)
            manifest = settings.saved_in.holding({}, data)
        await self._client.apply(settings.saved_in.key.path, manifest)
        self._saved = status


def _check_selector(selector: str) -> None:
    try:
        if not selectors.parse_strictly(selector):
            raise ValueError("say which resources get it first, such as ring=first")
    except ValueError as error:
        raise InvalidOverlay(f"{trees.CANARY}{trees.SELECTOR}: {error}.") from None
