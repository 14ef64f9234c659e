"""Builds the stand-in modules of redis_module.c, which needs a C compiler."""

from pathlib import Path

from tests.support.cluster import run


def build(folder):
    """Returns the file of each, by name."""
    files = {name: folder / f"{name}.so" for name in ("search", "series", "notes")}
    for name, file in files.items():
        run(
            [
                "cc",
                "-shared",
                "-fPIC",
                "-s",
                f"-D{name.upper()}",
                "-o",
                file,
                Path(__file__).with_name("redis_module.c"),
            ]
        )
    return files
