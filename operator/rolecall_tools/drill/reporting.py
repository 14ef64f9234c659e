"""Formats a drill's results as text, as data for `-o json`, and as JUnit XML. No I/O."""

import re
import textwrap
from collections.abc import Sequence
from xml.etree import ElementTree

from rolecall.kube.objects import Object
from rolecall_tools.drill.record import CaseRecord

_MAX_FAULTS_SHOWN = 12


def result(record: CaseRecord) -> str:
    return "skipped" if record.skipped else "failed" if record.violation else "passed"


def line(record: CaseRecord) -> str:
    if record.skipped:
        return f"{record.case}: skipped, as {record.skipped}"
    faults = sum(len(stage.faults) for stage in record.stages)
    changes = sum(len(stage.changes) for stage in record.stages)
    counts = (
        f"{_count(faults, 'fault')}, " * bool(faults) + f"{_count(changes, 'changing task')}, {record.seconds:.0f}s"
    )
    return f"{record.case}: {'FAILED' if record.violation else 'passed'} ({counts})"


def headline(record: CaseRecord) -> str:
    assert record.violation and record.failed_at
    return f"{record.violation.oracle}: at '{record.failed_at.name}', {record.violation.summary}"


def explanation(record: CaseRecord) -> str:
    assert record.violation and record.failed_at
    faults = record.failed_at.faults
    lines = [f"fault: {fault}" for fault in faults[-_MAX_FAULTS_SHOWN:]]
    earlier = [f"{len(faults) - _MAX_FAULTS_SHOWN} earlier faults are in the journal"] * (
        len(faults) > _MAX_FAULTS_SHOWN
    )
    return "\n".join([headline(record), textwrap.indent("\n".join([*earlier, *lines, record.violation.detail]), "  ")])


def summary(records: Sequence[CaseRecord]) -> str:
    results = [result(record) for record in records]
    counts = ", ".join(f"{results.count(each)} {each}" for each in ("passed", "failed", "skipped") if each in results)
    faults = sum(len(stage.faults) for record in records for stage in record.stages)
    return f"{_count(len(records), 'case')} with {_count(faults, 'fault')}: {counts or 'none finished'}"


def data(name: str, seed: int, records: Sequence[CaseRecord]) -> Object:
    return {
        "scenario": name,
        "seed": seed,
        "ok": not any(record.violation for record in records),
        "cases": [_case(record) for record in records],
    }


def _case(record: CaseRecord) -> Object:
    stages = [
        {"name": stage.name, "changes": list(map(str, stage.changes)), "faults": stage.faults}
        | {"failedRuns": stage.failed_runs, "witness": stage.witness_reply}
        for stage in record.stages
    ]
    found = {"name": record.case, "result": result(record), "seconds": round(record.seconds, 1), "stages": stages}
    if record.violation and record.failed_at:
        failure = {"oracle": record.violation.oracle, "stage": record.failed_at.name, "text": explanation(record)}
        return found | {"failure": failure}
    return found


def junit(name: str, seed: int, records: Sequence[CaseRecord], completed: bool) -> bytes:
    results = [result(record) for record in records]
    totals = {
        "tests": str(len(records) + (not completed)),
        "failures": str(results.count("failed")),
        "errors": str(int(not completed)),
        "skipped": str(results.count("skipped")),
        "time": f"{sum(record.seconds for record in records):.1f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", {"name": name} | totals)
    ElementTree.SubElement(ElementTree.SubElement(suite, "properties"), "property", name="seed", value=str(seed))
    for record in records:
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=record.case, time=f"{record.seconds:.1f}")
        if record.skipped:
            ElementTree.SubElement(case, "skipped", message=record.skipped)
        elif record.violation:
            about = {"type": record.violation.oracle.value, "message": _xml_safe(headline(record))}
            ElementTree.SubElement(case, "failure", about).text = _xml_safe(explanation(record))
            ElementTree.SubElement(case, "system-out").text = _xml_safe("\n".join(record.journal))
    if not completed:
        rest = ElementTree.SubElement(suite, "testcase", classname=name, name="the other cases")
        ElementTree.SubElement(rest, "error", message="the drill was interrupted, or stopped with an error")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _xml_safe(text: str) -> str:
    """Replaces the characters that XML cannot represent."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "?", text)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
