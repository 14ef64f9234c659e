from hypothesis import given
from hypothesis import strategies as st

from plugins.filter.helm_plan import helm_plan
from plugins.filter.helm_release import helm_drift, helm_objects, helm_values


def test_overrides_are_paths_as_for_helm_set():
    spec = {"image": {"tag": "1", "repository": "theirs"}, "hosts": [{"name": "a", "port": 1}]}
    overrides = {"image.repository": "ours", r"labels.example\.com/team": "x", "hosts[0].name": "b"}
    expected = {
        "image": {"tag": "1", "repository": "ours"},
        "hosts": [{"name": "b", "port": 1}],
        "labels": {"example.com/team": "x"},
    }
    assert helm_values(spec, overrides) == expected


def test_blank_template_values_are_not_drift_and_jobs_are_not_recreated():
    objects = helm_objects(
        "kind: Service\nmetadata: {name: a, annotations: }\nspec: {clusterIP: '', at: 12:30}\n---\n---\nkind: Job\nmetadata: {name: b}"
    )
    (missing,) = helm_drift(objects, [[], []], "r", "n")
    assert missing["spec"] == {"at": "12:30"}
    assert helm_drift(objects, [[missing | {"spec": {"at": "12:30", "clusterIP": "10.0.0.1"}}], []], "r", "n") == []


@given(
    st.lists(st.sampled_from(["good", "better", "transient_error", "refused", "unhealthy"]), max_size=6),
    st.sampled_from([0, 2, 3]),
)
def test_any_series_of_edits_settles_on_a_healthy_revision(edits, kill_every):
    releases, record, now, runs = [], {}, 0, 0

    def add_revision(config, description, status="deployed"):
        for each in releases:
            each["status"] = "superseded" if status == each["status"] == "deployed" else each["status"]
        facts = {"revision": len(releases) + 1, "chart": "c", "version": "1", "time": now}
        releases.append(facts | {"config": config, "description": description, "status": status})

    for word in ["good", *edits]:
        wanted = {"chart": "c", "version": "1", "digest": "d", "config": {"is": word}, "timeout": "1m", "retry": ""}
        before = len(releases)
        for _ in range(30):
            now, runs = now + 20, runs + 1
            current = next((each for each in releases if each["status"] == "deployed"), None)
            history = {
                "revisions": [each["revision"] for each in releases],
                "last": releases[-1] if releases else None,
                "current": current,
            }
            health = [
                {
                    "kind": "K",
                    "name": "n",
                    "message": "",
                    "state": "Progressing" if current and current["config"]["is"] == "unhealthy" else "Ready",
                }
            ]
            plan = helm_plan(history, wanted, health, record, now)
            fails = word == "refused" or (word == "transient_error" and len(releases) == before)
            if plan["action"] == "deploy":
                why = "Timeout: request did not complete" if fails and word == "transient_error" else ""
                add_revision(wanted["config"], f"Upgrade {why}", "failed" if fails else "deployed")
            elif plan["action"] == "roll_back":
                add_revision(releases[plan["to"] - 1]["config"], "Rollback")
            if not kill_every or runs % kill_every:  # otherwise the run is killed before its status is written
                record = plan["deployed"] if plan["action"] == "deploy" and not fails else plan["record"]
        assert plan["reason"] == ("Healthy" if word in ("good", "better", "transient_error") else "UpgradeRolledBack")
        assert current["config"]["is"] in ("good", "better", "transient_error") and len(releases) - before <= 2
