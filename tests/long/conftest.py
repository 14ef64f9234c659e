"""Most modules take one store through their tests in order. A test's docstring names the field reports it replays."""

import contextlib

import pytest

from tests.support.etcd_cluster import Etcd
from tests.support.redis_cluster import DATA, Store
from tests.support.traffic import Traffic


class Operators:
    """The module's operator, which a test may stop and start."""

    def __init__(self, start):
        self._start = start
        self.current = start(inside=True)

    @contextlib.contextmanager
    def away(self):
        self.current.kill()
        try:
            yield
        finally:
            self.current = self._start(inside=True)


@pytest.fixture(scope="module")
def operator(start_module_operator):
    return Operators(start_module_operator)


@pytest.fixture(scope="module")
def restricted(module_namespace, operator):
    module_namespace.kubectl("label", "ns", module_namespace.name, "pod-security.kubernetes.io/enforce=restricted")
    return module_namespace


@pytest.fixture(scope="module")
def create_etcd(restricted):
    return lambda name, **spec: Etcd(restricted, name).create(**spec)


@pytest.fixture(scope="module")
def create(restricted):
    def create(name, login=None, **spec):
        store = Store(restricted, name)
        store.apply(**{"resources": {"requests": {"cpu": "10m"}}} | spec)
        store.wait_for()
        store.ask(write=DATA, **(login(store) if login else {}))
        return store

    return create


@pytest.fixture
def writing(request):
    """Keeps a client writing during a block. A planned operation loses nothing, and pauses it only briefly."""

    @contextlib.contextmanager
    def writing(store, planned=True, pause=None, **options):
        with Traffic(store, **options) as traffic:
            yield traffic
            outcome = traffic.finish()
        figures = (
            f"{outcome.acknowledged} writes, {len(outcome.lost)} lost, longest pause {outcome.longest_pause:.2f} s"
        )
        print(f"FIGURES {request.node.name}: {figures}")
        assert outcome.acknowledged > 0
        if planned:
            assert not outcome.lost and outcome.longest_pause < (pause or store.LONGEST_PAUSE), outcome

    return writing
