"""`rolecall role merge`: carries a project's edits from the release that it copied onto the installed one."""

import difflib
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rolecall.errors import UsageError
from rolecall.overlay import origin, syntax_check, trees
from rolecall_tools.role_copies import stored, upstream

_MOVED_SIMILARITY = 0.6  # the share of lines that a new file must have in common with a removed one

Writes = dict[str, bytes | None]  # None deletes the file


class Result(NamedTuple):
    """What happened to one file."""

    file: str
    action: str  # added, updated, deleted, merged, moved, conflict or kept
    detail: str = ""
    needs_decision: bool = False


def merge(found: Sequence[stored.Copy]) -> list[Result]:
    """Merges everything in memory first, so that an error leaves the project as it was."""
    files: Writes = {}
    records: Writes = {}
    results: list[Result] = []
    for copy in found:
        for name, content in copy.files.items():
            if line := syntax_check.conflict_line(content):
                raise UsageError(f"Nothing was merged. {name}:{line} has a conflict from an earlier merge. Resolve it.")
        theirs = upstream.files(Path(copy.unit).name)
        merged = _Merge(copy, theirs)
        results += merged.run()
        files |= merged.writes
        if merged.base != copy.base or copy.record.version != origin.version(copy.unit):
            records |= stored.record_files(copy.unit, merged.base, copy.record.whole)
    deletions_last = dict(sorted(files.items(), key=lambda item: item[1] is None))
    stored.write(found[0].project, deletions_last | records)
    return list(dict.fromkeys(results))  # roles share molecule/_shared


def summary(results: Sequence[Result]) -> Iterator[str]:
    for result in sorted(results, key=lambda result: result.needs_decision):
        yield f"{result.action:<8}  {result.file}{f': {result.detail}' if result.detail else ''}"
    if undecided := sum(result.needs_decision for result in results):
        yield f"\n{undecided} of these files need{'s' * (undecided == 1)} your decision. Then see `rolecall role diff`."
    else:
        yield "The copies are based on the installed release. Test them, and run `rolecall publish`."


class _Merge:
    """The merge of one role."""

    def __init__(self, copy: stored.Copy, theirs: trees.Tree) -> None:
        self._copy, self._theirs = copy, theirs
        self._ours = dict(copy.files)
        for name in theirs.keys() - copy.base.keys():  # the project may have a scenario or drill of that name
            self._ours |= trees.read_part(copy.project, name)
        self.writes: Writes = {}
        self.base = dict(theirs)  # for the next merge

    def run(self) -> list[Result]:
        removed = sorted((self._copy.base.keys() - self._theirs.keys()) & self._ours.keys())
        results = [self._removed(name) for name in removed]
        results += filter(None, (self._offered(name) for name in self._theirs if name not in self.writes))
        return sorted(results)

    def _offered(self, name: str) -> Result | None:
        """A file that the installed release has."""
        base, ours, theirs = self._copy.base.get(name), self._ours.get(name), self._theirs[name]
        if origin.is_same(base, theirs) or origin.is_same(ours, theirs):
            return None
        if ours is None:
            if base is not None or (name.startswith("roles/") and not self._copy.record.whole):
                return None  # the project has deleted it, or never copied it
            self.writes[name] = theirs
            return Result(name, "added")
        if origin.is_same(ours, base):
            self.writes[name] = _with_line_ends_of(ours, theirs)
            return Result(name, "updated")
        return self._combine(name, ours, base or b"", Result(name, "merged"))

    def _removed(self, name: str) -> Result:
        """A file that the project has, and the installed release no longer has."""
        base, ours, moved_to = self._copy.base[name], self._ours[name], self._new_place(name)
        if origin.is_same(ours, base) and not (moved_to and not self._copy.record.whole):
            self.writes[name] = None
            return Result(name, "deleted", "this release no longer has it, and you had not changed it")
        if moved_to:
            self.writes[name] = None
            return self._combine(moved_to, ours, base, Result(moved_to, "moved", f"it was {name}"))
        self.base[name] = base  # so that `role diff` goes on showing the edit
        detail = "this release no longer has it. Make your change, which `rolecall role diff` shows, in the new files"
        return Result(name, "kept", f"{detail}. Then delete it", needs_decision=True)

    def _new_place(self, name: str) -> str | None:
        """The new file that is most like this removed one, if any is much like it."""
        old = self._copy.base[name].splitlines()
        new_names = self._theirs.keys() - self._copy.base.keys() - self._ours.keys() - self.writes.keys()
        scores = [
            (difflib.SequenceMatcher(None, old, self._theirs[each].splitlines(), autojunk=False).ratio(), each)
            for each in new_names
            if origin.unit_of(each) == origin.unit_of(name)
        ]
        score, best = max(scores, default=(0.0, ""))
        return best if score >= _MOVED_SIMILARITY else None

    def _combine(self, name: str, ours: bytes, base: bytes, if_clean: Result) -> Result:
        merged = _three_way(name, ours, base, self._theirs[name])
        self.writes[name] = _with_line_ends_of(ours, merged)
        if line := syntax_check.conflict_line(merged):
            detail = ", and ".join(filter(None, (if_clean.detail, f"the first markers are at line {line}")))
            return Result(name, "conflict", detail, needs_decision=True)
        return if_clean


def _three_way(name: str, ours: bytes, base: bytes, theirs: bytes) -> bytes:
    """The merged text, with a conflict's three versions between markers."""
    versions = {"yours": ours, "copied": base, "new release": theirs}
    with tempfile.TemporaryDirectory() as folder:
        for label, content in versions.items():
            Path(folder, label).write_bytes(origin.plain(content).removesuffix(b"\n") + b"\n" if content else b"")
        try:
            git = subprocess.run(["git", "merge-file", "-p", "--diff3", *versions], cwd=folder, capture_output=True)
        except FileNotFoundError:
            raise UsageError("Nothing was merged. Install git, whose merge this command uses.") from None
    if not 0 <= git.returncode < 128:  # otherwise it is the number of conflicts
        raise UsageError(f"Nothing was merged. git cannot merge {name}: {git.stderr.decode(errors='replace').strip()}")
    return git.stdout


def _with_line_ends_of(original: bytes, content: bytes) -> bytes:
    return content.replace(b"\n", b"\r\n") if b"\r\n" in original and b"\0" not in content else content
