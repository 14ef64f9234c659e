import concurrent.futures
import os
import signal
import subprocess
import sys
import time

import pytest

from rolecall_sandbox import locks
from rolecall_sandbox.packages.cache import Cache


def test_a_lock_works_even_if_each_holder_removes_the_folder(tmp_path):
    def take_and_remove(_):
        with locks.hold(tmp_path / "lock"):
            (tmp_path / "lock").rmdir()

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert len(list(pool.map(take_and_remove, range(2000)))) == 2000


def test_concurrent_callers_build_an_entry_once(tmp_path):
    builds = []

    def build(folder):
        builds.append(folder)
        time.sleep(0.1)
        (folder / "file").write_text("whole")

    def read(_):
        return (Cache(tmp_path, print).entry("thing", 1, build) / "file").read_text()

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, range(8))) == ["whole"] * 8
    assert len(builds) == 1


def test_other_inputs_make_another_entry(tmp_path):
    cache = Cache(tmp_path, print)
    assert cache.entry("thing", 1, os.listdir) != cache.entry("thing", 2, os.listdir)


def test_a_killed_build_is_cleaned_up_and_redone(tmp_path):
    program = """if True:
        import os, pathlib, sys
        from rolecall_sandbox.packages.cache import Cache
        def build(folder):
            (folder / "half").touch()
            os.kill(os.getpid(), 9)
        Cache(pathlib.Path(sys.argv[1]), print).entry("thing", 1, build)
    """
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == -signal.SIGKILL
    assert list(tmp_path.rglob("half"))
    entry = Cache(tmp_path, print).entry("thing", 1, lambda folder: (folder / "whole").touch())
    assert (entry / "whole").exists()
    assert not list(tmp_path.rglob("half"))


def test_a_failed_build_leaves_nothing(tmp_path):
    def build(folder):
        (folder / "half").touch()
        raise ConnectionError

    with pytest.raises(ConnectionError):
        Cache(tmp_path, print).entry("thing", 1, build)
    assert [path.name for path in tmp_path.rglob("*")] == ["building"]
