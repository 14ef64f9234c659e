"""A Stack or a ChartRelease that is re-created without its status continues from where it was."""

import json

import pytest
import yaml

from tests.support import web
from tests.support.cluster import run
from tests.support.store import resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

SAVED = "type=rolecall.dev/saved-status"


@pytest.fixture
def account(namespace):
    namespace.kubectl("create", "serviceaccount", "shop")
    namespace.kubectl("create", "rolebinding", "edit", "--clusterrole=edit", f"--serviceaccount={namespace.name}:shop")
    namespace.kubectl("create", "role", "apps", "--verb=get,create,patch,delete", "--resource=apps.rolecall.dev")
    namespace.kubectl("create", "rolebinding", "apps", "--role=apps", f"--serviceaccount={namespace.name}:shop")
    return "shop"


def saved(namespace):
    return namespace.kubectl("get", "secrets", f"--field-selector={SAVED}", "-o", "name").stdout.split()


def orphan_without_the_role(namespace, name):
    namespace.kubectl("annotate", name, "rolecall.dev/paused=true")
    namespace.wait_for(name, "Paused")
    namespace.patch(name, {"metadata": {"finalizers": None}})
    namespace.kubectl("delete", name, "--cascade=orphan")


def test_a_stack_keeps_the_versions_that_a_release_gave_it(namespace, start_operator, account):
    cache = {"name": "cache", "version": "7.4.7", "resource": {"kind": "App", "spec": {"image": "redis"}}}
    in_git = resource("Stack", "shop", {"serviceAccountName": account, "components": [cache]})

    def create_again():
        namespace.apply(in_git)
        stack, app = namespace.wait_for("stack/shop"), namespace.get("app/shop-cache")
        assert app["spec"]["image"] == "redis:8.8.0"
        assert [owner["uid"] for owner in app["metadata"]["ownerReferences"]] == [stack["metadata"]["uid"]]
        return app["metadata"]["uid"], app["metadata"]["generation"]

    operator = start_operator()
    namespace.apply(in_git)
    namespace.wait_for("stack/shop")
    namespace.patch(
        "stack/shop", {"spec": {"release": {"name": "two", "steps": [{"component": "cache", "version": "8.8.0"}]}}}
    )
    namespace.wait_for("stack/shop")
    namespace.patch("stack/shop", {"spec": {"release": None}})
    record = json.loads(namespace.wait_for("stack/shop")["status"]["record"])

    # As the released operator left it: the record is in status alone.
    operator.stop()
    del record["owner"]
    namespace.kubectl(
        "patch",
        "stack/shop",
        "--subresource=status",
        "--type=merge",
        "-p",
        json.dumps({"status": {"record": json.dumps(record)}}),
    )
    namespace.kubectl("delete", *saved(namespace))
    namespace.kubectl("annotate", "app/shop-cache", "rolecall.dev/version-", "rolecall.dev/declared-version-")
    start_operator()
    eventually(lambda: saved(namespace))
    before = create_again()

    orphan_without_the_role(namespace, "stack/shop")
    assert create_again() == before and namespace.get("stack/shop")["status"]["release"] == "two"
    namespace.kubectl("delete", "stack/shop", "--cascade=orphan")
    assert create_again() == before
    namespace.kubectl("delete", "stack/shop")
    assert not namespace.get("app/shop-cache")
    before = create_again()
    assert before[1] == 1, "it was never at the older version"
    orphan_without_the_role(namespace, "stack/shop")
    namespace.kubectl("delete", *saved(namespace))
    assert create_again() == before


def test_an_upgrade_that_was_rolled_back_is_not_tried_again(namespace, start_operator, account, tmp_path):
    helm, chart = {"env": namespace.cluster.environment}, tmp_path / "page"
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text(yaml.safe_dump({"apiVersion": "v2", "name": "page", "version": "1.0.0"}))
    (chart / "templates/page.yaml").write_text(
        '{apiVersion: v1, kind: ConfigMap, metadata: {name: page}, data: {"{{ .Values.key }}": a}}'
    )
    run(["helm", "package", chart, "-d", tmp_path / "site"], **helm)
    run(["helm", "repo", "index", tmp_path / "site"], **helm)

    def revisions():
        return len(json.loads(run(["helm", "history", "page", "-n", namespace.name, "-o", "json"], **helm).stdout))

    with web.serving(tmp_path / "site") as (url, _):
        start_operator(environment={"ROLECALL_ALLOWED_URLS": url})
        spec = {"serviceAccountName": account, "chart": {"repository": url, "name": "page", "version": "1.0.0"}}
        good, bad = (resource("ChartRelease", "page", spec | {"values": {"key": key}}) for key in ("a", "no key"))
        namespace.apply(good)
        namespace.wait_for("chartrelease/page")
        namespace.apply(bad)
        before = namespace.wait_for("chartrelease/page", "Stalled", reason="UpgradeRolledBack")["status"]["release"]
        assert revisions() == 3
        orphan_without_the_role(namespace, "chartrelease/page")
        namespace.apply(bad)
        after = namespace.wait_for("chartrelease/page", "Stalled", reason="UpgradeRolledBack")["status"]["release"]
        assert after == before and revisions() == 3
        namespace.kubectl("delete", "chartrelease/page")
    assert not saved(namespace)
