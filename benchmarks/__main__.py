"""Runs the benchmarks and prints the figures. Uses the sandbox in ROLECALL_SANDBOX if that is set, or starts one."""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from benchmarks import (
    backup,
    chart,
    failover,
    fleet,
    mysql,
    neighbours,
    reshard,
    rest,
    run_cost,
    shards,
    stage,
    stores,
    thousand,
)
from tests.support.cluster import sandbox

_PARTS = (
    "cost",
    "large",
    "redis",
    "etcd",
    "rest",
    "thousand",
    "shards",
    "neighbours",
    "backup",
    "mysql",
    "reshard",
    "failover",
    "fleet",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", choices=_PARTS, action="append", help="run only this part; may be repeated")
    parser.add_argument("--peer", metavar="PATH", help="an ansible-operator binary to measure too")
    parser.add_argument("--rounds", type=int, default=5, help="how many times `cost`, `large` and `mysql` measure")
    parser.add_argument("--chart", metavar="FILE", type=Path, help="draw the CPU of a run as SVG")
    parser.add_argument("--mebibytes", type=int, default=1024, help="how much data `mysql` backs up")
    options = parser.parse_args()
    peer = options.peer and shutil.which(options.peer)
    if options.peer and not peer:
        parser.error(f"--peer: {options.peer} is not a program")
    if options.rounds < 1:
        parser.error("--rounds: write 1 or more")
    if options.mebibytes < 1:
        parser.error("--mebibytes: write 1 or more")
    peer = peer and str(Path(peer).absolute())
    parts = {
        "cost": lambda cluster: run_cost.measure(cluster, run_cost.SMALL, peer, options.rounds),
        "large": lambda cluster: run_cost.measure(cluster, run_cost.LARGE, peer, options.rounds),
        "redis": lambda cluster: stores.measure(cluster, "rediscluster"),
        "etcd": lambda cluster: stores.measure(cluster, "etcdcluster"),
        "rest": rest.measure,
        "thousand": thousand.measure,
        "shards": shards.measure,
        "neighbours": neighbours.measure,
        "backup": backup.measure,
        "mysql": lambda cluster: mysql.measure(cluster, options.mebibytes, options.rounds),
        "reshard": lambda _: reshard.measure(),
        "failover": failover.measure,
        "fleet": fleet.measure,
    }
    figures = {}
    with tempfile.TemporaryDirectory() as folder, sandbox(Path(folder, "sandbox")) as cluster:
        cluster.rolecall("install", cwd=stage.PROJECT)
        for name in options.only or _PARTS:
            print(f"# {name}, starting at a load average of {os.getloadavg()[0]:.1f}", flush=True)
            figures[name] = parts[name](cluster)
            print(yaml.safe_dump({name: figures[name]}, sort_keys=False, default_flow_style=None), flush=True)
    if options.chart and "cost" in figures:
        options.chart.write_text(chart.svg({name: found["median"] for name, found in figures["cost"].items()}))
    missed = False
    for measure, value, must, aim in _targets(figures):
        verdict = "aim met" if value <= aim else "must met, aim missed" if value <= must else "MISSED"
        print(f"{measure}: {value:.3g} (must {must:.3g}, aim {aim:.3g}): {verdict}")
        missed |= value > must
    sys.exit(missed)


def _targets(figures: dict[str, Any]) -> Iterator[tuple[str, float, float, float]]:
    """Yields each figure's name and value, its required limit ("must") and its goal ("aim"). Lower is better."""
    for part, variant, must, aim in (
        ("cost", "", 40, 100),
        ("cost", ", gathering facts", 20, 50),
        ("large", "", 20, 50),
    ):
        if cost := figures.get(part):
            stock, warm = cost[f"stock{variant}"]["median"], cost[f"warm{variant}"]["median"]
            yield f"CPU s a run ({part}{variant}), {stock / warm:.0f}x less than stock", warm, stock / must, stock / aim
    if redis := figures.get("redis"):
        yield "RedisCluster, s to Ready", statistics.median(redis["seconds_to_ready"]), 12, 8
        yield "RedisCluster, CPU s a settled run", redis["settled_run_cpu"], 1, 0.3
    if etcd := figures.get("etcd"):
        yield "EtcdCluster, s to Ready", statistics.median(etcd["seconds_to_ready"]), 20, 10
    if settled := figures.get("rest"):
        yield "Operator CPU s a minute for two settled stores", settled["cpu_a_minute"], 0.3, 0.05
        for trouble, seconds in settled["seconds_to_status"].items():
            yield f"{trouble}, longest s to status", max(seconds), 10, 3
    if stand_ins := figures.get("thousand"):
        yield "1,000 settled stores, cores", stand_ins["cores"], 1, 0.3
        yield "1,000 settled stores, MiB", stand_ins["most_pss_mib"], 500, 500
    if "shards" in figures:
        yield "CPU s a run at 100 shards", figures["shards"]["run_cpu"], 5, 2
    if runs := figures.get("neighbours"):
        yield "A run beside 1,000 backups and 3,000 Secrets, over a lone one", runs["crowded"] / runs["lone"], 1.3, 1.3
    if backups := figures.get("backup"):
        yield "Backup to a volume, over etcdctl", backups["volume"]["seconds"] / backups["etcdctl"]["seconds"], 2, 1.2
    for place, found in figures.get("backup", {}).items():
        if place != "etcdctl":
            yield f"Backup of 1 GiB to {place}, most memory, MiB", found["most_mib"], 200, 200
    if found := figures.get("mysql"):
        yield "MySQLCluster, s to Ready", statistics.median(found["seconds_to_ready"]["cluster"]), 90, 90
        for fault, limit in (("switchover", 3), ("crash", 20), ("cut", 20)):
            yield f"MySQLCluster, longest pause for a {fault}, s", max(found["longest_pause"][fault]), limit, limit
        yield f"Backup of {found['mebibytes']} MiB of MySQL, most memory, MiB", found["backup"]["most_mib"], 200, 200
    for server, found in figures.get("reshard", {}).items():
        medians = {way: statistics.median(seconds) for way, seconds in found.items()}
        cli = medians.pop("cli")
        for method, seconds in medians.items():
            limit = cli / reshard.SPEEDUPS[method]
            yield f"Reshard on {server}, {method}, s, {cli / seconds:.0f}x faster than the CLI", seconds, limit, limit
    if takeovers := figures.get("failover"):
        yield "Takeover by a standby, s", max(takeovers["seconds"]), 20, 20
    if many := figures.get("fleet"):
        yield "Longest wait of a new resource, s", max(many["newcomer_seconds"]), 2, 0.5
        yield (
            "Most memory, MiB",
            max(many["many"]["most_pss_mib"], *(step["pss_mib"] for step in many["soak"])),
            400,
            250,
        )
        yield "Time for 500 resources over time for 50", many["many"]["seconds"] / many["few"]["seconds"], 10, 10
        # From the second quarter on, when every resource has had its first run.
        second, last = many["soak"][1], many["soak"][-1]
        for name in ("pss_mib", "open_files", "processes", "disk_kib"):
            yield f"Growth of {name} over the last 1,000 runs", last[name] / second[name], 1.1, 1.1


main()
