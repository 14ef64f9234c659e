import pytest

from tests.sandbox.driver import Sandbox, service, web_server


@pytest.fixture(scope="package")
def sandbox(needs_cluster, tmp_path_factory):
    """The default sandbox with one web server, in a folder whose path is awkward and too long for a socket."""
    base = tmp_path_factory.mktemp("running")
    sandbox = Sandbox(base / ("long" * 30) / "it's a, b", base / "home")
    try:
        sandbox.run("up")
        # No retry: when `up` returns, the ServiceAccount and the rest must be there.
        sandbox.apply(web_server("web", node="node-1"), service("web", type="NodePort"))
        sandbox.wait_ready("web")
        yield sandbox
    finally:
        sandbox.run("down")
