"""The Secret NAME-connection: what it holds, and when a new password may appear in it."""

from urllib.parse import unquote, urlsplit

import pytest

from plugins.filter.redis_access import redis_logins, redis_tls_files
from plugins.filter.redis_connection import redis_connection
from plugins.filter.store_connection import connection_secret
from plugins.filter.workloads import secret_texts
from tests.support.certificates import tls_data

CR = {"apiVersion": "rolecall.dev/v1alpha1", "kind": "Store", "metadata": {"name": "cache", "namespace": "shop"}}
BOUND = CR | {"status": {"binding": {"name": "cache-connection"}}}
LOGIN = {"type": "redis", "scheme": "redis", "login_in_uri": True, "username": "default", "accepted": True}


def plan(found=(), cr=CR, **connection):
    return connection_secret(LOGIN | {"password": "first"} | connection, cr, found, 6379, {"a": "b"})


def data(result):
    return secret_texts([result["manifest"]])["cache-connection"]


def test_any_password_survives_the_uri():
    password = "p@ss:w/ord?#% é\n"
    uri = urlsplit(data(plan(password=password))["uri"])
    assert (uri.username, unquote(uri.password), uri.hostname, uri.port) == (
        "default",
        password,
        "cache.shop.svc",
        6379,
    )


def test_without_authentication_the_login_is_empty():
    found = data(plan(password=""))
    assert (found["username"], found["password"], found["uri"]) == ("", "", "redis://cache.shop.svc:6379")


def test_a_current_secret_needs_no_task_and_a_lost_status_only_a_report():
    stored = [plan()["manifest"]]
    assert not plan(stored, BOUND)["is_due"]
    lost = plan(stored)
    assert lost["is_due"] and lost["manifest"] is None and lost["status"] == BOUND["status"]


def test_a_password_waits_for_the_servers_and_a_certificate_does_not_wait_for_the_password():
    assert not plan(accepted=False)["is_due"]
    renewed = data(plan([plan()["manifest"]], BOUND, password="second", accepted=False, files={"ca.crt": "new"}))
    assert (renewed["password"], renewed["ca.crt"]) == ("first", "new") and "second" not in renewed["uri"]


def test_a_secret_with_the_labels_of_the_store_is_still_not_its_own():
    theirs = plan()["manifest"]
    theirs["metadata"]["annotations"] = {"rolecall.dev/retain": "true"}
    taken = plan([theirs], BOUND, password="second")
    assert (taken["manifest"], taken["status"]) == (None, {"binding": None})
    freed = plan(cr=CR | {"status": {"conditions": taken["conditions"]}}, accepted=False)
    assert freed["is_due"] and freed["conditions"][0]["status"] == "Absent"


@pytest.mark.parametrize(
    ("names", "host"),
    [
        (["cache", "cache.shop.svc", "cache.shop.svc.corp"], "cache.shop.svc"),
        (["cache.shop.svc.corp", "*.cache-nodes.shop.svc.corp"], "cache.shop.svc.corp"),
        (["*.shop.svc.corp"], "cache.shop.svc.corp"),
        (["cache", "10.0.0.1"], "cache"),
    ],
)
def test_the_host_is_a_name_in_the_certificate(names, host):
    assert data(plan(server_certificate=tls_data(*names)["tls.crt"]))["host"] == host


def system_secret(stored, password, now=0):
    own = dict.fromkeys(("rolecall-operator", "rolecall-replication", "rolecall-exporter"), "own")
    users = [{"name": "default", "rules": "+@all"}]
    return redis_logins(stored, users, own | ({"default": password} if password else {}), now, 60)


def server(secret):
    settings = {"tls-cert-file": f"/secrets/{secret.get('tls-current')}.crt"}
    return {"reachable": True, "ready": True, "acl_revision": secret["acl-revision"], "settings": settings}


def test_redis_accepts_a_password_when_every_server_has_it():
    old = system_secret({}, "first")
    new = system_secret(old, "second")
    expired, silent = system_secret(new, "second", now=61), {"reachable": False, "ready": True}

    def accepted(secret, *nodes, password="second"):
        return redis_connection(secret, nodes, password)["accepted"]

    assert accepted(new, server(new), server(new), silent | {"ready": False})
    assert not accepted(new)
    assert not accepted(new, server(new), server(old))
    assert not accepted(old, server(old))  # the spec is invalid, so the new password has reached no ACL file
    assert not accepted(old, server(old), password="")
    assert not accepted(new, server(new), silent)
    assert accepted(expired, server(expired), silent)


def test_redis_clients_trust_the_previous_ca_until_no_server_uses_it():
    first, second, logins = tls_data("cache"), tls_data("cache"), system_secret({}, "")
    old = logins | redis_tls_files(first, {})
    new = logins | redis_tls_files(second, old)
    during, after = (redis_connection(new, [server(new), server(each)], "")["files"]["ca.crt"] for each in (old, new))
    assert (during, after) == (second["ca.crt"] + first["ca.crt"], second["ca.crt"])
