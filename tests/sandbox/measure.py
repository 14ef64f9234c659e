"""Measures the sandbox's start time, CPU and memory for the docs: `python -m tests.sandbox.measure`.

It downloads everything into a new cache.
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.sandbox.driver import Sandbox

WARM_STARTS = 3
SETTLE_SECONDS = 15
IDLE_SECONDS = 45


def timed_start(sandbox):
    sandbox.run("down")
    start = time.monotonic()
    sandbox.run("up")
    return time.monotonic() - start


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:4]) for process in processes)  # includes children that have exited


def main(folder):
    sandbox = Sandbox(folder / "state", folder / "home")
    sandbox.env["ROLECALL_CACHE"] = str(folder / "cache")
    try:
        print(f"up, empty cache: {timed_start(sandbox):.0f} s (load average {os.getloadavg()[0]:.1f})")
        warm = statistics.median(timed_start(sandbox) for _ in range(WARM_STARTS))
        print(f"up, warm cache: {warm:.1f} s (load average {os.getloadavg()[0]:.1f})")
        time.sleep(SETTLE_SECONDS)
        daemons = [process for process in sandbox.processes() if not process.name().startswith("ip")]  # not iptables
        before = cpu_seconds(daemons)
        time.sleep(IDLE_SECONDS)
        print(f"idle: {(cpu_seconds(daemons) - before) / IDLE_SECONDS:.2f} cores")
        print(f"idle: {sum(process.memory_full_info().pss for process in daemons) / 2**20:.0f} MiB")
    finally:
        sandbox.run("down")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
