"""A project's copies of bundled roles, which `rolecall role copy` makes. Runs use them in place of the bundled ones."""

import contextlib
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from rolecall import bundle
from rolecall.config.watch import Watch
from rolecall.errors import UsageError
from rolecall.overlay import origin, syntax_check, trees, unused, usage
from rolecall.overlay.layout import Layout


def names(project: Path) -> list[str]:
    home = bundle.folder_with_copies(project)
    return sorted(record.parent.name for record in home.glob(f"roles/*/{bundle.COPY_RECORD}")) if home else []


def read(project: Path) -> trees.Tree:
    """The files of the project's copies and, if it has any, its plugins. Raises UsageError if they must not run."""
    home = bundle.folder_with_copies(project) or project
    copied = [f"roles/{role}" for role in names(project)]
    parts = [*copied, origin.PLUGINS] if copied else []
    try:
        tree = {name: data for part in parts for name, data in trees.read_part(home, part).items()}
    except trees.Unreadable as error:
        raise UsageError(str(error)) from None
    check(tree, copied, home)
    refuse_replaced_plugins(tree, home)
    return tree


def refuse_replaced_plugins(tree: trees.Tree, folder: Path) -> None:
    """Raises UsageError if a project edits a bundled plugin. It has no record, so it would outlive its release."""
    if (folder / "watches.yaml").exists() and (replacing := origin.bound_to_release(tree, origin.PLUGINS)):
        raise UsageError(
            f"{replacing[0]} replaces a bundled plugin, which a project with copied roles cannot do, because nothing "
            "records its release. Delete it, or give the file and its filters names of your own and use those in your "
            "copy. To replace the plugin anyway, publish a folder that has roles/ and plugins/ but no watches.yaml."
        )


def check(tree: trees.Tree, copied: Collection[str], project: Path | None = None) -> None:
    """Raises UsageError if the edits in the `copied` units are for another release, do not parse, or are not used."""
    try:
        if outdated := origin.outdated(tree, ignored={*origin.units(tree)} - {*copied}):
            raise UsageError("\n".join(outdated.values()))
        edits = {name: data for unit in copied for name, data in origin.edits(tree, unit).items()}
        for name, content in edits.items():
            syntax_check.read(name, content, syntax_check.References())
        unused.check([name for name in edits if not (bundle.ROOT / name).exists()], tree, project)
    except (trees.Unreadable, syntax_check.InvalidOverlay) as error:
        raise UsageError(str(error)) from None


def refuse_ignored(project: Path, watches: Collection[Watch]) -> None:
    """Raises UsageError for a role that looks like an edit of a bundled one, while the watches run the bundled one."""
    suspects = [unit for unit in usage.namesakes(project) if _differs(project, unit)]
    in_use = usage.of(project, watches) if suspects else usage.RolesInUse()
    for unit in suspects:
        if unit in in_use.bundled - in_use.own:
            role = Path(unit).name
            raise UsageError(
                f"{project / unit} would be ignored: the bundled role rolecall.ops.{role} runs instead. To edit that "
                f"role, move the folder away, run `rolecall role copy {role}`, and make your edits in the copy. If it "
                "is another role, rename it."
            )


@contextlib.contextmanager
def effective_collection(project: Path) -> Iterator[Path]:
    """Yields the folder of rolecall.ops as the project's runs see it: the bundled files with the project's edits."""
    with collection_with(read(project)) as folder:
        yield folder


@contextlib.contextmanager
def collection_with(tree: trees.Tree) -> Iterator[Path]:
    """Yields the folder of rolecall.ops with the tree's files over it."""
    if not tree:
        yield bundle.ROOT
        return
    with tempfile.TemporaryDirectory(prefix="rolecall-") as folder:
        layout = Layout(Path(folder).resolve(), bundle.ROOT)
        layout.build(origin.without(tree, ()))
        yield layout.collection


def _differs(project: Path, unit: str) -> bool:
    try:
        return bool(origin.edits(trees.read_part(project, unit), unit))
    except trees.Unreadable:
        return True
