"""The Stack's planner, run to its end against components that do as they are told, or fail."""

import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.filter import stack
from plugins.filter.addresses import address_problem
from plugins.plugin_utils.stack import components as stack_spec
from rolecall.status import conditions


class World:
    def __init__(self, components):
        spec = {"serviceAccountName": "a", "components": components, "approval": "Automatic", "timeout": "1m"}
        metadata = {"name": "s", "namespace": "n", "uid": "u"}
        self.cr = {"apiVersion": "rolecall.dev/v1alpha1", "kind": "Stack", "metadata": metadata, "spec": spec}
        self.live, self.ages, self.log, self.now = {}, {}, [], 0
        self.broken, self.one_way = set(), set()

    def settle(self, lose_every=0):
        for number in range(1, 2000):
            self.now += 5
            self._observe()
            found = {
                name: [copy.deepcopy(self.live[name])] if name in self.live else []
                for name in stack.stack_resources(self.cr)
            }
            drift = stack.stack_drift(self.cr, found)
            for each in drift:
                self.log.append((each["component"], each["manifest"]["spec"]["version"], self._unready()))
                self.live[each["component"]], self.ages[each["component"]] = each["manifest"], 0
            plan = stack.stack_plan(self.cr, found, [], {}, self.now)
            if plan["delete"]:
                name = plan["delete"]["resource_name"].removeprefix("s-")
                self.log.append((name, None, set()))
                del self.live[name]
            if not lose_every or number % lose_every:  # or the run is killed before its status is written
                self.cr["status"] = conditions._without_nulls(plan["status"])
                if (plan["ready"] or plan["stalled"] or plan["reason"] == "WaitingForApproval") and not drift:
                    return plan
        raise AssertionError("it never settles")

    def _unready(self):
        return {
            name
            for name, each in self.live.items()
            if each.get("status", {}).get("conditions", [{}])[0].get("status") != "True"
        }

    def _observe(self):
        for name, each in self.live.items():
            self.ages[name] += 1
            version = each["spec"]["version"]
            refuses = name in self.one_way and version == "1" and (name, "2") in [entry[:2] for entry in self.log]
            ready = self.ages[name] > 2 and (name, version) not in self.broken and not refuses
            each["status"] = {
                "conditions": [
                    {"type": "Ready", "status": str(ready), "reason": "InvalidSpec" if refuses else "R"},
                    {"type": "Stalled", "status": str(refuses)},
                ]
            }

    def versions(self):
        return {name: each["spec"]["version"] for name, each in self.live.items()}


@st.composite
def platforms(draw):
    names = "abcde"[: draw(st.integers(1, 5))]
    components = [
        {
            "name": name,
            "version": "1",
            "resource": {"kind": "K", "spec": {"unset": None}},
            "dependsOn": sorted(draw(st.sets(st.sampled_from(names[:number])))) if number else [],
        }
        for number, name in enumerate(names)
    ]
    return draw(st.permutations(components))


def release(names):
    return {"name": "r", "steps": [{"component": name, "version": "2"} for name in names]}


KILLS = st.sampled_from([0, 2, 3])


@given(platforms(), KILLS)
def test_it_installs_in_order_behind_the_gate_and_removes_in_reverse(components, kills):
    world = World(components)
    assert world.settle(kills)["ready"] and not any(unready for *_, unready in world.log)
    world.cr["metadata"]["deletionTimestamp"] = "now"
    assert world.settle(kills)["ready"] and not world.live
    turns = [entry[:2] for entry in world.log]
    for each in components:
        for other in each["dependsOn"]:
            assert turns.index((other, "1")) < turns.index((each["name"], "1"))
            assert turns.index((other, None)) > turns.index((each["name"], None))


@given(platforms(), st.data(), KILLS)
def test_a_release_goes_in_its_order_or_goes_back_as_far_as_it_can(components, data, kills):
    world, names = World(components), [each["name"] for each in components]
    world.settle()
    steps = data.draw(st.lists(st.sampled_from(names), min_size=1, unique=True))
    bad = data.draw(st.none() | st.sampled_from(steps))
    world.broken, world.one_way = {(bad, "2")}, data.draw(st.sets(st.sampled_from(names))) - {bad}
    world.cr["spec"]["release"] = release(steps)
    plan = world.settle(kills)
    reached = steps[: steps.index(bad) + 1] if bad else steps
    assert list(dict.fromkeys(name for name, version, _ in world.log if version == "2")) == reached
    newer = {name for name, version in world.versions().items() if version == "2"}
    if not bad:
        del world.cr["spec"]["release"]
        assert plan["ready"] and newer == set(steps) and world.settle()["ready"] and "2" in world.versions().values()
        return
    assert plan["stalled"] and (bad not in newer or len(newer) > 1) and world.one_way & set(reached) <= newer
    assert all(f"{name} 2 could not be rolled back" in plan["message"] for name in newer)
    assert all(
        other in newer
        for each in components
        if each["name"] in newer
        for other in each["dependsOn"]
        if other in reached
    )
    assert plan["reason"] == ("PartlyRolledBack" if newer else "RolledBack")
    del world.cr["spec"]["release"]
    world.broken = set()
    assert world.settle()["ready"]


@given(platforms(), st.data(), st.sampled_from(["deleted", "orphaned", "collected", "restored", "record lost"]), KILLS)
def test_a_stack_that_is_created_again_downgrades_nothing(components, data, how, kills):
    world, names = World(components), [each["name"] for each in components]
    world.settle()
    for number in (2, 3):  # the second release need not name what the first has moved
        moved = data.draw(st.lists(st.sampled_from(names), min_size=1, unique=True))
        world.cr["spec"]["release"] = {"name": "r", "steps": [{"component": n, "version": str(number)} for n in moved]}
        world.settle()
    versions = world.versions()
    if how in ("deleted", "orphaned"):
        world.cr["metadata"] |= {"deletionTimestamp": "now", "finalizers": ["orphan"] * (how == "orphaned")}
        assert world.settle(kills)["ready"] and world.versions() == (versions if how == "orphaned" else {})
    if how == "collected":  # its finalizer was taken off
        world.live.clear()
    for each in world.live.values():
        del each["metadata"]["ownerReferences"]
    world.cr["metadata"] = {"name": "s", "namespace": "n", "uid": "another"}
    world.cr["status"] = {} if how == "record lost" else {"record": world.cr["status"]["record"]}
    if data.draw(st.booleans()):
        del world.cr["spec"]["release"]
    world.log.clear()
    assert world.settle(kills)["ready"] and world.versions() == versions
    assert all(version == versions[name] for name, version, _ in world.log)
    assert all(each["metadata"]["ownerReferences"][0]["uid"] == "another" for each in world.live.values())
    assert how not in ("deleted", "collected") or not any(unready for *_, unready in world.log)


@pytest.mark.parametrize(("declared", "installed"), [("1", "2"), ("1.5", "2"), ("10", "10")])
def test_a_new_spec_wins_over_a_remembered_version_only_if_it_is_newer(declared, installed):
    world = World([{"name": "a", "version": "1", "resource": {"kind": "K"}}])
    world.cr["spec"]["release"] = release("a")
    world.settle()
    world.cr["metadata"]["deletionTimestamp"] = "now"
    world.settle()
    world.cr["metadata"] = {"name": "s", "namespace": "n", "uid": "another"}
    world.cr["spec"]["components"][0]["version"] = declared
    assert world.settle()["ready"] and world.versions() == {"a": installed}


def test_a_stack_that_no_release_has_moved_leaves_no_record():
    world = World([{"name": "a", "version": "1", "resource": {"kind": "K"}}])
    world.settle()
    world.cr["metadata"]["deletionTimestamp"] = "now"
    assert world.settle()["status"]["record"] is None


def test_an_approval_is_for_one_content_only():
    world = World([{"name": name, "version": "1", "resource": {"kind": "K"}} for name in "ab"])
    world.cr["spec"]["approval"] = "Manual"
    assert world.settle()["ready"]
    world.cr["spec"]["release"] = release("a")
    name, _, token = world.settle()["message"].split()[-1].partition("=")
    world.cr["metadata"]["annotations"] = {name: token}
    world.cr["spec"]["release"] = release("ab")
    assert world.settle()["reason"] == "WaitingForApproval" and set(world.versions().values()) == {"1"}
    world.cr["spec"]["release"] = release("a")
    assert world.settle()["ready"] and world.versions() == {"a": "2", "b": "1"}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "<html>",
        "{",
        "name: a",
        "name: a\nsteps: []",
        "name: a\nsteps: [{component: z, version: 1}]",
        "name: a\nsteps: [{component: a, version: 1}, {component: a, version: 2}]",
        "name: [a]\nsteps: x",
    ],
)
def test_a_malformed_release_is_refused(text):
    with pytest.raises(stack_spec.Refused, match=r"^url: "):
        stack_spec.checked_release(stack_spec.parse_release(text, "url"), [{"name": "a"}], "url")


def test_a_version_stays_as_it_was_typed():
    assert stack_spec.parse_release("version: 1.30", "url") == {"version": "1.30"}


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://a.example/ok", True),
        ("https://a.example/ok/r.yaml", True),
        ("https://a.example/okay", False),
        ("https://a.example/ok/../x", False),
        ("https://a.example/ok/%2e%2e/x", False),
        ("http://a.example/ok", False),
        ("https://b.example.test/", False),
        ("https://b.example@c.example/", False),
    ],
)
def test_only_what_lies_below_an_allowed_address_is_allowed(url, allowed):
    assert (address_problem(url, ["https://a.example/ok/", " https://b.example", ""], "url") == "") == allowed
