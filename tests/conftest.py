"""Selects tests by marker, and provides the fixtures for tests that need a cluster.

The cluster is the sandbox that ROLECALL_SANDBOX names. Without that variable, each pytest process starts its own.
"""

import contextlib
import os
import re
import uuid

import hypothesis
import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.cluster import ROOT, Namespace, named_cluster, sandbox  # noqa: E402
from tests.support.operator import Deployed, Operator  # noqa: E402
from tests.support.project import Project  # noqa: E402

pytest_plugins = ["tests.support.store_fixtures"]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_generate_tests(metafunc):
    """Gives the tests in tests/strict a strict sandbox, with each operator of the bundled kinds in a pod.

    As the value of a session's fixture changes, pytest takes the other sandbox down.
    """
    is_strict = metafunc.definition.path.is_relative_to(ROOT / "tests/strict")
    if is_strict and "cluster" in metafunc.fixturenames and not os.environ.get("TEST_STRICT"):
        metafunc.parametrize("cluster", ["strict"], indirect=True, scope="session")


@pytest.hookimpl(tryfirst=True)  # before pytest applies -m
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "needs_cluster" in item.fixturenames:
            item.add_marker("cluster")
        if item.path.is_relative_to(ROOT / "tests/campaign"):
            item.add_marker("slow")
    if not config.option.markexpr:
        _deselect_slow_tests(config, items)


def _deselect_slow_tests(config, items):
    """The slow tests and the contract take hours, so keep only those whose file is named on the command line."""
    named_files = {(config.invocation_params.dir / argument.partition("::")[0]).resolve() for argument in config.args}
    marked = (item for item in items if item.get_closest_marker("slow") or item.get_closest_marker("contract"))
    slow = {item for item in marked if item.path.resolve() not in named_files}
    config.hook.pytest_deselected(items=list(slow))
    items[:] = [item for item in items if item not in slow]


@pytest.fixture(scope="session")
def needs_cluster():
    """Every fixture that provides a cluster depends on this one, which gives its tests the `cluster` marker."""


@pytest.fixture(scope="session")
def cluster(needs_cluster, request, tmp_path_factory):
    folder, context = tmp_path_factory.mktemp("sandbox"), os.environ.get("TEST_CONTEXT")
    strict = hasattr(request, "param") or bool(os.environ.get("TEST_STRICT"))
    with named_cluster(context, folder) if context else sandbox(folder, strict) as cluster:
        yield cluster


@contextlib.contextmanager
def _namespace(cluster):
    namespace = Namespace(cluster, f"test-{uuid.uuid4().hex[:8]}")
    cluster.kubectl("create", "namespace", namespace.name)
    yield namespace
    cluster.kubectl("delete", "namespace", namespace.name, "--wait=false")


@contextlib.contextmanager
def _operators(request, namespace, folder):
    """Yields a function that starts an operator. Afterwards, stops them all and checks their logs for errors."""
    started = []
    prefers_pods = os.environ.get("TEST_DEPLOYED") or request.node.path.is_relative_to(ROOT / "tests/strict")

    def start(*flags, deployed=False, **options):
        """With TEST_DEPLOYED set, and in tests/strict, every operator of the bundled kinds runs in a pod."""
        in_pod = deployed or (prefers_pods and "project" not in options)
        started.append((Deployed if in_pod else Operator)(namespace, folder, *flags, **options))
        return started[-1]

    yield start
    for operator in started:
        operator.stop()
        print(operator.log)
    assert not any(
        re.search("is forbidden: User|server forbids", operator.log)
        for operator in started
        if isinstance(operator, Deployed)
    )
    assert not any("Traceback" in operator.log for operator in started)
    assert not any(re.search("The check (redis|etcd|usage) ", operator.log) for operator in started)  # it is unsteady
    # A retry often hides a template error in a bundled role, such as an undefined variable, so search the logs for one.
    template_error = r"Task '[^\n]*\(roles/(?:app|backup|certificates|store|\w+_cluster|redis_server|restore)/[^\n]*(?:is undefined|has no attribute|filter plugin|Error while (?!dialing))[^\n]*"
    assert not [error for operator in started for error in re.findall(template_error, operator.log)]


@pytest.fixture
def namespace(cluster):
    with _namespace(cluster) as namespace:
        yield namespace


@pytest.fixture
def start_operator(request, namespace, tmp_path):
    """Starts an `Operator` on `namespace`, and stops it after the test."""
    with _operators(request, namespace, tmp_path) as start:
        yield start


@pytest.fixture(scope="module")
def module_namespace(cluster):
    with _namespace(cluster) as namespace:
        yield namespace


@pytest.fixture(scope="module")
def start_module_operator(request, module_namespace, tmp_path_factory):
    with _operators(request, module_namespace, tmp_path_factory.mktemp("operator")) as start:
        yield start


@pytest.fixture(scope="session")
def session_namespace(cluster):
    with _namespace(cluster) as namespace:
        yield namespace


@pytest.fixture(scope="session")
def start_session_operator(request, session_namespace, tmp_path_factory):
    with _operators(request, session_namespace, tmp_path_factory.mktemp("operator")) as start:
        yield start


@pytest.fixture(scope="session")
def probe_crd(cluster, tmp_path_factory):
    cluster.rolecall("install", cwd=Project(tmp_path_factory.mktemp("crd")).folder)


@pytest.fixture
def project(probe_crd, tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def operate(project, start_operator):
    """Starts an operator on `project`, with the given tasks as its role and the given keys in its watches.yaml entry."""

    def start(tasks, *flags, options=None, **watch):
        project.tasks(tasks)
        project.watch(**watch)
        return start_operator(*flags, project=project.folder, **options or {})

    return start
