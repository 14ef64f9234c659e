"""The modules' threads must fit in the memory limit that the operator sets on each process of a run."""

import sys

from tests.support.cluster import ROOT, run

# The most threads that a module starts: while a slot is handed over among Valkey masters with replicas.
NESTED = """
import resource, threading
from plugins.module_utils.waiting import MAX_THREADS, concurrently
from plugins.module_utils.redis.migration import PARALLEL_CONNECTIONS

resource.setrlimit(resource.RLIMIT_DATA, (768 << 20, 768 << 20))
all_started = threading.Barrier(MAX_THREADS * PARALLEL_CONNECTIONS, timeout=20)
concurrently(lambda _: concurrently(lambda _: all_started.wait(), range(PARALLEL_CONNECTIONS)), range(MAX_THREADS))
"""


def test_the_most_threads_fit_in_the_lowest_memory_limit_of_a_process():
    done = run([sys.executable, "-c", NESTED], cwd=ROOT, check=False)
    assert done.returncode == 0, done.stderr
