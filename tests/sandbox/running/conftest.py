import pytest

from tests.sandbox.driver import Sandbox, service, web_server


@pytest.fixture(scope="package")
def sandbox(needs_cluster, tmp_path_factory):
    """A default sandbox with one web server. Its path has special characters, and is too long for a Unix socket."""
    base = tmp_path_factory.mktemp("running")
    sandbox = Sandbox(base / ("long" * 30) / "it's a, b", base / "home")
    try:
        sandbox.run("up")
        # No retry: when `up` returns, the default ServiceAccount and all else that a pod needs must exist.
        sandbox.apply(web_server("web", node="node-1"), service("web", type="NodePort"))
        sandbox.wait_ready("web")
        yield sandbox
    finally:
        sandbox.run("down")
