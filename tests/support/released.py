"""The files of the last release, from the git history."""

from tests.support.cluster import ROOT, run

RELEASED = "60d22e4"


def released_files(folder, *paths):
    """Writes these paths of the release, or all of it, into a new folder in `folder`, and returns that."""
    (tree := folder / "released").mkdir()
    run(["git", "archive", f"--output={tree}.tar", RELEASED, *paths], cwd=ROOT)
    run(["tar", "-xf", f"{tree}.tar", "-C", tree])
    return tree
