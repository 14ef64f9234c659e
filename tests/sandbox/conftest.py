"""These tests start sandboxes of their own, whatever ROLECALL_SANDBOX says."""

import pytest

from tests.sandbox.driver import Sandbox


@pytest.fixture
def new_sandbox(needs_cluster, tmp_path):
    """A function that returns a new Sandbox, not yet started. All of them are taken down after the test."""
    made = []

    def make(name="state"):
        made.append(Sandbox(tmp_path / name, tmp_path / "home"))
        return made[-1]

    yield make
    for sandbox in made:
        sandbox.run("down")
