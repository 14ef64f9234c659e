"""Fixtures for tests on the sandbox. They use the one that ROLECALL_SANDBOX names, else start their own."""

import contextlib
import os
import re
import uuid

import hypothesis
import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.cluster import Namespace, named, sandbox  # noqa: E402
from tests.support.operator import Deployed, Operator  # noqa: E402
from tests.support.project import Project  # noqa: E402

pytest_plugins = ["tests.support.store_fixtures"]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    folder, context = tmp_path_factory.mktemp("sandbox"), os.environ.get("TEST_CONTEXT")
    with named(context, folder) if context else sandbox(folder) as cluster:
        yield cluster


@contextlib.contextmanager
def _namespace(cluster):
    namespace = Namespace(cluster, f"test-{uuid.uuid4().hex[:8]}")
    cluster.kubectl("create", "namespace", namespace.name)
    yield namespace
    cluster.kubectl("delete", "namespace", namespace.name, "--wait=false")


@contextlib.contextmanager
def _operators(namespace, folder):
    started = []

    def start(*flags, deployed=False, **options):
        """TEST_DEPLOYED puts every operator of the bundled kinds in a pod, under its own ServiceAccount."""
        in_pod = deployed or (os.environ.get("TEST_DEPLOYED") and "project" not in options)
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
    # A later run often makes up for a mistake in a bundled role, so no test would notice it.
    bundled = r"Task '[^\n]*\(roles/(?:app|backup|certificates|store|\w+_cluster|etcd_restore)/[^\n]*(?:is undefined|has no attribute|filter plugin|Error while (?!dialing))[^\n]*"
    assert not [mistake for operator in started for mistake in re.findall(bundled, operator.log)]


@pytest.fixture
def namespace(cluster):
    with _namespace(cluster) as namespace:
        yield namespace


@pytest.fixture
def start_operator(namespace, tmp_path):
    """Starts an `Operator` on `namespace`, and stops it after the test."""
    with _operators(namespace, tmp_path) as start:
        yield start


@pytest.fixture(scope="module")
def module_namespace(cluster):
    with _namespace(cluster) as namespace:
        yield namespace


@pytest.fixture(scope="module")
def start_module_operator(module_namespace, tmp_path_factory):
    with _operators(module_namespace, tmp_path_factory.mktemp("operator")) as start:
        yield start


@pytest.fixture(scope="session")
def probe_crd(cluster, tmp_path_factory):
    cluster.rolecall("install", cwd=Project(tmp_path_factory.mktemp("crd")).folder)


@pytest.fixture
def project(probe_crd, tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def operate(project, start_operator):
    """Starts an operator on the project, with these tasks as its role and these keys in its watch."""

    def start(tasks, *flags, options=None, **watch):
        project.tasks(tasks)
        project.watch(**watch)
        return start_operator(*flags, project=project.folder, **options or {})

    return start
