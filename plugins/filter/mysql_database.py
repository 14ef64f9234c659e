"""The filters of roles/mysql_database: the names that a MySQLDatabase gives, and the facts that its steps depend on.

What belongs to a resource is recorded with the data, as a mark in its account's attributes. So the record is
replicated, and does not depend on the resource's status or UID.
"""

from __future__ import annotations

import datetime
import hashlib
import math
import re
from collections.abc import Callable
from typing import Annotated, Any, TypedDict

from ..module_utils.kube.pods import Object, created, not_terminating
from ..module_utils.mysql import accounts
from ..module_utils.plain import plain
from ..plugin_utils.passwords import as_typed
from .workloads import secret_texts

_LONGEST_DATABASE = 64
_LONGEST_USER = 32
_LONGEST_PASSWORD = 256
_RETRY_SECONDS = 10


class MySQLDatabaseView(TypedDict):
    """What is true of a MySQLDatabase's database and account on the primary."""

    problem: Annotated[dict[str, str] | None, "The `reason` and `message` of what a person must decide first, or null."]
    writable: Annotated[bool, "The primary accepts writes, and has the replicas that must acknowledge them."]
    settled: Annotated[bool, "The database and the account are as the spec says, and the password works."]

    exists: Annotated[bool, "The database exists."]
    collation: Annotated[str | None, "The collation that the spec asks for, or null if it asks for none."]
    collation_differs: Annotated[bool, "The database exists, and has another collation."]

    has_account: Annotated[bool, "The account exists."]
    owns_account: Annotated[bool, "The account's mark names this resource, and no other resource has a better claim."]
    mark: Annotated[
        dict[str, Any],
        "The mark that the account should have. `of` names the resource and `database` its database. `created` is "
        "true if the database did not exist when the mark was written.",
    ]
    mark_differs: Annotated[bool, "The account exists, and has no mark or another."]
    rights_differ: Annotated[bool, "The account lacks a privilege on the database, or has one on something else."]
    locked: Annotated[bool, "The account is locked."]
    password_is_due: Annotated[bool, "The account has another password than the wanted one, or an overlap has ended."]
    is_rotation: Annotated[
        bool,
        "The account has the password in NAME-connection, so that one gets an overlap. One that was set by hand, or "
        "came back with a backup, gets none.",
    ]
    overlap_until: Annotated[int | None, "The Unix time until which the old password works, or null."]

    why_kept: Annotated[str, "Why the deletionPolicy Delete would not drop the database. Empty if it would."]


def mysql_database_names(cr: Object) -> dict[str, str]:
    """Returns the names that follow from a MySQLDatabase.

    Returns:
        The names.
        database: The database.
        user: The user.
        of: What stands for the resource in its account's mark.
        password_secret: The Secret with the password. The default is not NAME-auth, because a store of the same name
            keeps its administrator's password there.
        connection_secret: The Secret for applications.
    """
    metadata, spec = cr["metadata"], cr["spec"]
    return {
        # A GRANT has room for 64 characters, and must escape each underscore.
        "database": spec.get("database")
        or _fitted(metadata["name"], lambda n: len(n) + n.count("_"), _LONGEST_DATABASE),
        "user": spec.get("user") or _fitted(metadata["name"], len, _LONGEST_USER),
        "of": f"{metadata['namespace']}/{spec['cluster']}/{metadata['name']}",
        "password_secret": spec.get("auth", {}).get("secretName") or f"{metadata['name']}-password",
        "connection_secret": f"{metadata['name']}-connection",
    }


def _fitted(name: str, size: Callable[[str], int], limit: int) -> str:
    """A resource's name as an SQL identifier. If it is too long, its end gives way to a hash of all of it."""
    identifier = re.sub(r"[-.]", "_", name)
    suffix = "_" + hashlib.sha256(name.encode()).hexdigest()[:6]
    candidates = (identifier, *(identifier[:length] + suffix for length in range(len(identifier), 0, -1)))
    return next(each for each in candidates if size(each) <= limit)


def mysql_database_passwords(secrets: list[Object], cr: Object) -> dict[str, Any]:
    """Returns the passwords of a MySQLDatabase. One that is missing is empty.

    Args:
        secrets: Those of the password's Secret and NAME-connection that exist.
        cr: The MySQLDatabase.

    Returns:
        The passwords.
        wanted: The one in the password's Secret. If that cannot be used, it is the published one.
        published: The one in NAME-connection, if that Secret is for this user and database.
        problem: Why the password's Secret cannot be used, or empty.
        must_generate: Whether that Secret is ours to create.
    """
    names, texts = mysql_database_names(cr), secret_texts(secrets)
    name, connection = names["password_secret"], texts.get(names["connection_secret"], {})
    is_current = (connection.get("username"), connection.get("database")) == (names["user"], names["database"])
    published, given = connection.get("password", "") if is_current else "", texts.get(name, {}).get("password", "")
    must_generate = name not in texts and "secretName" not in cr["spec"]["auth"]
    if must_generate:
        problem = ""
    elif name == names["connection_secret"]:
        problem = f"spec.auth.secretName cannot be {name}, which the operator writes. Name another Secret."
    elif name not in texts:
        problem = f"Secret {name} does not exist. Create it with the key password, or remove spec.auth.secretName."
    elif not as_typed(given):
        problem = f"Secret {name} has no password. Put one under the key password."
    elif re.search("[\0\udc80-\udcff]", given) or len(given.encode()) > _LONGEST_PASSWORD:
        problem = f"The password in Secret {name} must be UTF-8 text of at most {_LONGEST_PASSWORD} bytes."
    else:
        problem = ""
    wanted = published if problem else given
    return {"wanted": wanted, "published": published, "problem": problem, "must_generate": must_generate}


def mysql_database_is_undisputed(observed: Object, cr: Object) -> bool:
    """Whether only this resource's mark is on its account and its database, so that no other resource need be read.

    Args:
        observed: The result of the module mysql_database_info.
        cr: The MySQLDatabase.
    """
    return list(observed["marks"]) == [mysql_database_names(cr)["user"]] and _holds(cr, observed)


def mysql_database_view(
    observed: Object, cr: Object, others: list[Object], passwords: Object, now: float
) -> MySQLDatabaseView:
    """Returns the facts that the steps of roles/mysql_database test, as `database`.

    Args:
        observed: The result of the module mysql_database_info.
        cr: The MySQLDatabase.
        others: The MySQLDatabases of the namespace.
        passwords: The result of `mysql_database_passwords`, with the operator's password as `operator`. `logs_in` says
            whether an account without a mark has accepted the wanted one.
    """
    observed, cr = plain(observed), plain(cr)
    names, account = mysql_database_names(cr), observed["account"] or {}
    rivals = [other for other in plain(others) if _shared(cr, other)]
    winner = min([cr, *rivals], key=lambda each: (not _holds(each, observed), created(each), each["metadata"]["name"]))
    holds, exists, stored = _holds(cr, observed), bool(observed["database"]), observed["marks"].get(names["user"])
    was_created = not exists or (holds and stored.get("created") is True)
    mark = {"of": names["of"], "database": names["database"], "created": was_created}
    wanted, published = (accounts.revision(passwords[key], passwords["operator"]) for key in ("wanted", "published"))
    state = account.get("password")
    collation = observed["collation"]
    due = {
        "collation_differs": exists and collation not in (None, observed["database"]["collation"]),
        "mark_differs": bool(account) and stored != mark,
        "rights_differ": not account.get("has_rights") or bool(account["other_rights"]),
        "locked": account.get("locked", False),
        "password_is_due": accounts.is_due(state, wanted, now),
    }
    return {
        "problem": _taken_by(winner, cr)
        or _foreign_account(observed, cr, passwords["logs_in"])
        or _invalid(observed, cr),
        "writable": observed["writable"],
        "settled": exists and not any(due.values()),
        "exists": exists,
        "collation": collation,
        "collation_differs": due["collation_differs"],
        "has_account": bool(account),
        "owns_account": holds and winner is cr,
        "mark": mark,
        "mark_differs": due["mark_differs"],
        "rights_differ": due["rights_differ"],
        "locked": due["locked"],
        "password_is_due": due["password_is_due"],
        "is_rotation": bool(state and state["sealed"] and state["revision"] == published),
        "overlap_until": state and state["overlap_until"],
        "why_kept": _why_kept(cr, observed, rivals, holds and was_created),
    }


def _holds(resource: Object, observed: Object) -> bool:
    """Whether the resource's account has its mark."""
    names = mysql_database_names(resource)
    mark = observed["marks"].get(names["user"], {})
    return (mark.get("of"), mark.get("database")) == (names["of"], names["database"])


def _shared(cr: Object, other: Object) -> list[str]:
    """Which of `database` and `user` another resource asks for too, in the same cluster."""
    if other["metadata"]["name"] == cr["metadata"]["name"] or other["spec"]["cluster"] != cr["spec"]["cluster"]:
        return []
    ours, theirs = mysql_database_names(cr), mysql_database_names(other)
    return [key for key in ("database", "user") if ours[key] == theirs[key]]


def _taken_by(winner: Object, cr: Object) -> dict[str, str] | None:
    if not (shared := _shared(cr, winner)):
        return None
    field = shared[0]
    message = (
        f"The {field} {mysql_database_names(cr)[field]} belongs to MySQLDatabase {winner['metadata']['name']}, "
        f"so nothing was changed. Delete this resource, and create it with another spec.{field}."
    )
    return {"reason": f"{field.title()}Taken", "message": message}


def _foreign_account(observed: Object, cr: Object, logs_in: bool) -> dict[str, str] | None:
    """An account without a mark is a person's. It is adopted only if that changes nothing for its clients.

    One with an empty mark has no clients. A restore has created it, as the definer of views or routines in a dump.
    """
    names, account = mysql_database_names(cr), observed["account"]
    if mark := observed["marks"].get(names["user"]):
        return None
    if observed["other_hosts"]:
        why, fix = f"for the host {observed['other_hosts'][0]}", "rename that account to the host '%'"
    elif not account:
        return None
    elif elsewhere := [each for each in account["other_rights"] if f"`{names['database']}`." not in each]:
        why, fix = f"with rights on {elsewhere[0]}", "revoke its rights on all but this database"
    elif mark is not None:
        return None
    elif account["locked"]:
        why, fix = "that is locked", "unlock it"
    elif not logs_in:
        why, fix = "with another password", f"put its password in Secret {names['password_secret']}, as `password`"
    else:
        return None
    message = (
        f"The cluster already has a user {names['user']} {why}, so nothing was changed. Create this resource with "
        f"another spec.user. To adopt that user instead, {fix}."
    )
    return {"reason": "UserTaken", "message": message}


def _invalid(observed: Object, cr: Object) -> dict[str, str] | None:
    name = mysql_database_names(cr)["database"]
    asked = [f"spec.{key} {cr['spec'][key]}" for key in ("characterSet", "collation") if key in cr["spec"]]
    if asked and not observed["collation"]:
        message = f"The server does not have {' with '.join(asked)}. Choose from what SHOW COLLATION lists."
    elif observed["folds_case"] and name != name.lower():
        message = "The cluster has lower_case_table_names set. Create this resource with spec.database in lower case."
    else:
        return None
    return {"reason": "InvalidSpec", "message": message}


def _why_kept(cr: Object, observed: Object, rivals: list[Object], was_created: bool) -> str:
    if not was_created:
        return "this resource did not create it"
    users = (each for each in rivals if "database" in _shared(cr, each))
    needing = [each["metadata"]["name"] for each in users if not_terminating(each) or _holds(each, observed)]
    return f"MySQLDatabase {needing[0]} names it too" if needing else ""


def mysql_database_health(view: Object | None, cr: Object, run: Object, now: float) -> dict[str, Any]:
    """Returns `ready`, `stalled`, `reason`, `message`, `status` and `requeue_after` for rolecall.ops.report.

    Args:
        view: The view, or null if the primary could not be asked.
        cr: The MySQLDatabase.
        run: `connection_is_taken`, `password_problem`, `has_cluster`, and the `obstacle` to a change.
    """
    names, cluster, view = mysql_database_names(cr), cr["spec"]["cluster"], view or {}
    status = {"database": names["database"], "user": names["user"]}
    if view.get("owns_account") and view["settled"]:
        status["origin"] = "Created" if view["mark"]["created"] else "Adopted"
    delay = max(1, math.ceil(view["overlap_until"] - now)) if view.get("overlap_until") and view["writable"] else None
    ready, stalled = False, True
    if run["connection_is_taken"]:
        reason = "NameTaken"
        message = (
            f"Secret {names['connection_secret']} belongs to something else, so nothing was changed. Create this "
            f"resource under another name, with spec.database {names['database']}."
        )
    elif view.get("problem"):
        reason, message = view["problem"]["reason"], view["problem"]["message"]
    elif run["password_problem"]:
        reason, message = "InvalidSpec", run["password_problem"]
    elif not run["has_cluster"]:
        stalled, reason = False, "ClusterNotFound"
        message = f"There is no MySQLCluster {cluster} in this namespace. Waiting for it to be created."
    elif not view.get("settled"):
        stalled, reason = False, "WaitingForCluster" if run["obstacle"] else "Updating"
        delay = None if view and run["obstacle"] else _RETRY_SECONDS  # a server that answers has a check
        message = f"MySQLCluster {cluster} {run['obstacle']}." if run["obstacle"] else "Setting up the database."
    else:
        ready, stalled, reason = True, False, "Ready"
        message = f"The user {names['user']} can use the database {names['database']}."
        if view["overlap_until"]:
            end = datetime.datetime.fromtimestamp(view["overlap_until"], datetime.UTC)
            message += f" Its old password works until {end:%Y-%m-%dT%H:%M:%SZ}."
        if cr["spec"]["deletionPolicy"] == "Delete" and view["why_kept"]:
            message += f" A deletion would keep the database, because {view['why_kept']}."
    if stalled and run["has_cluster"] and not view:
        delay = 6 * _RETRY_SECONDS
    health = {"ready": ready, "stalled": stalled, "reason": reason, "message": message, "status": status}
    return health | {"requeue_after": delay and f"{delay}s"}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            mysql_database_health,
            mysql_database_is_undisputed,
            mysql_database_names,
            mysql_database_passwords,
            mysql_database_view,
        )
        return {function.__name__: function for function in functions}
