"""Polls the overlay's source, activates each revision that is valid, and otherwise keeps the last valid one."""

import asyncio
import contextlib
import dataclasses
import json
import logging
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from rolecall import bundle
from rolecall.config.watch import Watch
from rolecall.engine.runner import Engine
from rolecall.errors import UsageError
from rolecall.kube import selectors
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Object
from rolecall.overlay import copies, sources, trees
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
        self._copied_roles: trees.Tree = {}
        self._own: Revision | None = None  # the project with its copied roles, if it has any
        self._project_version: object = None
        self._project_problem = ""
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
        left_out = [status.outdated[slot]] if (slot := "canary" if is_canary else "stable") in status.outdated else []
        problems = [*left_out, *status.problems.values(), *filter(None, [self._project_problem])]
        if problems:
            reason = "EditsNotApplied" if left_out else "RevisionRefused"
            condition = {"status": "False", "reason": reason, "message": f"Ran {ran}. {' '.join(problems)}"}
        shown = condition if revision or problems else None
        if revision := revision or self._own:
            with revision.activate(watch, shown) as active:
                yield active
        else:
            yield ActiveRevision(watch, self._project, bundle.ROOT, condition=shown)

    async def start(self) -> None:
        """Loads the copied roles and the overlay. Wait for this before the first run, or it would lack them."""
        await self._load_project(await self._version_of_project())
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
        """Polls the source and the project, and calls `on_change` when the revisions or their problems change."""
        last, last_of_project = self._version, self._project_version
        while self._settings or self._project != bundle.ROOT:
            await asyncio.sleep(_POLL_SECONDS)
            last_of_project = await self._follow_project(last_of_project, on_change)
            if not (settings := self._settings):
                continue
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

    async def _version_of_project(self) -> object:
        """None without copied roles. With them, runs use a copy of the whole project, so every edit to it counts."""
        if not (home := bundle.folder_with_copies(self._project)):
            return None
        folders = [await sources.Folder(folder).version(self._client) for folder in sorted({home, self._project})]
        with contextlib.suppress(OSError):  # playbooks may also lie beside watches.yaml
            return folders, {file: file.stat().st_ctime_ns for file in self._project.glob("*.y*ml")}
        return folders

    async def _follow_project(self, last: object, on_change: Callable[[], None]) -> object:
        """Loads the project again once an edit looks the same in two polls. Returns what this poll saw."""
        version = await self._version_of_project()
        if version == last and version != self._project_version:
            try:
                await self._load_project(version)
                log.info("The project's roles have changed, and the next runs use them")
            except (UsageError, InvalidOverlay, OSError) as error:
                self._project_problem = f"The latest edit of the project is refused: {error}"
                log.warning("%s", self._project_problem)
            on_change()
        return version

    async def _load_project(self, version: object) -> None:
        """Reads the project's copied roles, and rebuilds the active revisions on top of them."""
        self._project_version = version
        copied_roles = await asyncio.to_thread(copies.read, self._project) if version else {}
        wanted: dict[str, trees.Tree] = {"own": {}} if version else {}
        wanted |= {slot: revision.tree for slot, revision in self._active.items()}
        rebuilt = {}
        with contextlib.ExitStack() as on_error:
            for slot, tree in wanted.items():
                revision = Revision(self._engine, self._project, tree, copied_roles)
                rebuilt[slot] = await revision.prepare(None, self._environments, in_part=True)
                on_error.callback(revision.release)
            on_error.pop_all()
        old = [*self._active.values(), *filter(None, [self._own])]
        self._own, self._active = rebuilt.pop("own", None), rebuilt
        self._copied_roles, self._project_problem = copied_roles, ""
        for revision in old:
            revision.release()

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
        for problem in (*self.status.outdated.values(), *self.status.problems.values()):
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
        outdated = {slot: _left_out(revision) for slot, revision in ready.items() if revision.outdated}
        self.status = sources.OverlayStatus(
            trees.revision(tree), selector=selector, problems=problems, outdated=outdated, **names
        )
        for revision in old.values():
            revision.release()

    async def _revision(self, files: trees.Tree, checked: bool, pending: Collection[Revision]) -> Revision:
        name = trees.revision(files)
        if known := next((each for each in (*self._active.values(), *pending) if each.name == name), None):
            return known.acquire()
        # An overlay that this operator found at its start was in use before, so its hooks must go on running. One that
        # is published later is refused whole, and the last good one stays.
        has_no_saved_copy = bool(self._settings and self._settings.saved_in) and not self._saved
        in_part = checked or (has_no_saved_copy and self._version is _NOT_LOADED)
        revision = Revision(self._engine, self._project, files, self._copied_roles)
        return await revision.prepare(None if checked else self._watches, self._environments, in_part)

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


def _left_out(revision: Revision) -> str:
    return (
        f"The edits of {', '.join(revision.outdated)} in revision {revision.name} are not applied, and its other files "
        f"are. {' '.join(revision.outdated.values())} Then run `rolecall publish`."
    )


def _check_selector(selector: str) -> None:
    try:
        if not selectors.parse_strictly(selector):
            raise ValueError("say which resources get it first, such as ring=first")
    except ValueError as error:
        raise InvalidOverlay(f"{trees.CANARY}{trees.SELECTOR}: {error}.") from None
