"""Where the campaign keeps its results. As a program, it prints the tables of docs/internals/reliability.md."""

import json
import os
from collections import Counter, defaultdict

from tests.support.cluster import ROOT

SEED = int(os.environ.get("SEED", "0"))
FOLDER = ROOT / ".rolecall/campaign"
FOLDER.mkdir(parents=True, exist_ok=True)


def table(header, rows):
    print("", *(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)), sep="\n")


def _writes(replies):
    acknowledged, lost = (sum(each[key] for each in replies) for key in ("acknowledged", "lost"))
    return f"{acknowledged:,}", lost, f"{max(each['longestPause'] for each in replies):.1f} s"


def drills():
    rows, replies_by_stage = [], defaultdict(list)
    for drill in (json.loads(path.read_text()) for path in sorted(FOLDER.glob("*.json"))):
        results, faults = Counter(case["result"] for case in drill["cases"]), Counter()
        for case in drill["cases"]:
            for stage in case["stages"]:
                faults["kills" if case["name"].startswith("kill") else "others"] += len(stage["faults"])
                if stage["witness"].get("acknowledged"):
                    is_planned = case["name"].startswith(("clean", "kill", "api", "down")) or case["name"] == "hasty"
                    row = stage["name"] if is_planned else case["name"].rstrip("-0123456789")
                    replies_by_stage[drill["scenario"], row].append(stage["witness"])
        points = sum(len(stage["changes"]) for stage in drill["cases"][0]["stages"])
        counts = [results[each] for each in ("passed", "failed", "skipped")]
        rows.append([drill["scenario"], points, *counts, faults["kills"], faults["others"]])
    table(["Scenario", "Crash points", "Passed", "Failed", "Not run", "Kills", "Other faults"], rows)
    rows = [[*key, len(replies), *_writes(replies)] for key, replies in replies_by_stage.items()]
    table(["Store", "Stage", "Times", "Writes", "Lost", "Longest pause"], rows)


def mix():
    rounds = defaultdict(list)
    for line in (json.loads(text) for path in FOLDER.glob("mix*.jsonl") for text in path.read_text().splitlines()):
        rounds[line["kind"], line["fault"] or "an edit alone"].append(line)
    rows = [
        [*key, len(lines), sum(bool(each["edits"]) for each in lines), *_writes(lines)]
        for key, lines in sorted(rounds.items())
    ]
    table(["Store", "Fault", "Rounds", "During an edit", "Writes", "Lost", "Longest pause"], rows)


def redis_writes():
    lines = map(json.loads, (FOLDER / "redis-writes.jsonl").read_text().splitlines())
    latest = {(line["client"], line["replicas"], line["fault"]): line for line in lines}
    rows = [[*key, *_writes([line])] for key, line in latest.items()]
    table(["Client", "Replicas", "Fault", "Writes", "Lost", "Longest pause"], rows)


if __name__ == "__main__":
    drills()
    if any(FOLDER.glob("mix*.jsonl")):
        mix()
    if (FOLDER / "redis-writes.jsonl").exists():
        redis_writes()
