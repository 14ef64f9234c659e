import pytest

from tests.support.project import Project


@pytest.fixture(scope="session")
def probe_crd(cluster, tmp_path_factory):
    cluster.rolecall("install", cwd=Project(tmp_path_factory.mktemp("crd")).folder)


@pytest.fixture
def project(probe_crd, tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def operate(project, start_operator):
    """Starts an operator on the project, with these tasks as its role and these keys in its watch."""

    def start(tasks, *flags, **watch):
        project.tasks(tasks)
        project.watch(**watch)
        return start_operator(*flags, project=project.folder)

    return start
