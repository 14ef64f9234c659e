"""The modules' threads, under the limit that the operator sets on each process of a run."""

import sys

from tests.support.cluster import ROOT, run

# As when a slot is handed over among Valkey masters with replicas.
NESTED = """
import resource, threading
from plugins.module_utils.redis.client import MAX_THREADS, concurrently
from plugins.module_utils.redis.migration import LANES

resource.setrlimit(resource.RLIMIT_DATA, (768 << 20, 768 << 20))
all_started = threading.Barrier(MAX_THREADS * LANES, timeout=20)
concurrently(lambda _: concurrently(lambda _: all_started.wait(), range(LANES)), range(MAX_THREADS))
"""


def test_every_lane_of_many_masters_fits_in_the_least_memory_of_a_process():
    done = run([sys.executable, "-c", NESTED], cwd=ROOT, check=False)
    assert done.returncode == 0, done.stderr
