"""Asks the source of an import what it has, and judges whether it can be cloned.

The client runs in one of the cluster's pods, because the operator may have no route to the source.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..findings import name_list
from ..kube.pod_network import execute
from .cloning import Donor, can_clone

SOURCE_OPTION = {
    "type": "dict",
    "required": True,
    "options": {
        "host": {"type": "str", "required": True},
        "port": {"type": "int", "default": 3306},
        "username": {"type": "str", "required": True},
        "password": {"type": "str", "required": True, "no_log": True},
        "verify": {"type": "bool", "default": False},
    },
}
CA_FILE = "/etc/rolecall/secrets/import-ca.crt"
# A clone refuses a donor in which one of these differs, or leaves files that the server cannot open.
SHARED = (
    "character_set_server",
    "collation_server",
    "character_set_filesystem",
    "innodb_page_size",
    "lower_case_table_names",
)

# The login comes through stdin, so that it is on no command line.
_SCRIPT = """
login=$(head -c "$1")
timeout 8 mysql --defaults-file=<(printf '%s\n' "$login") --connect-timeout=3 --batch --raw --skip-column-names \
    --execute "$2" 2>&1 || [ $? != 124 ] || echo 'ERROR 2013 (HY000): it does not answer in time'
"""
_OTHERS = ("version", "gtid_mode", "super_read_only", "log_bin", "log_slave_updates")
_VARIABLES = f"""
SHOW GLOBAL VARIABLES WHERE Variable_name IN {(*SHARED, *_OTHERS)} OR Variable_name LIKE 'validate_password_policy';
SELECT 'gtid_executed', REPLACE(@@global.gtid_executed, CHAR(10), '');
"""
_CONTENTS = """
SELECT 'plugin', plugin_name FROM information_schema.plugins WHERE plugin_status = 'ACTIVE';
SELECT 'table', JSON_QUOTE(CONCAT(table_schema, '.', table_name)) FROM information_schema.tables
  WHERE engine != 'InnoDB' AND table_schema NOT IN ('mysql', 'performance_schema', 'information_schema') LIMIT 100;
SHOW GRANTS;
"""
_RIGHTS = ("SELECT", "REPLICATION SLAVE", "BACKUP_ADMIN")
_ADVICE = {
    "1045": "Correct the Secret that spec.importFrom names",
    "1130": "Let its account log in from the pods' addresses",
    "2026": "The source must offer TLS. If the Secret has a ca.crt, that must have signed its certificate",
}


class SourceError(Exception):
    """The source cannot be asked. The message is a sentence without its full stop."""


def donor(source: Mapping[str, Any]) -> Donor:
    ca_file = CA_FILE if source["verify"] else ""
    return Donor(source["host"], source["port"], source["username"], source["password"], ca_file)


def ask(namespace: str, pod: str, source: Donor, *, with_contents: bool = False) -> dict[str, Any]:
    """Returns the source's variables by name. `with_contents` adds its `plugin` names, other `table`s and `grants`."""
    options = {"host": source.host, "port": source.port, "user": source.user, "password": source.password}
    options |= {"ssl-mode": "VERIFY_CA", "ssl-ca": source.ca_file} if source.ca_file else {"ssl-mode": "REQUIRED"}
    lines = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in options.items())
    login = "\n".join(["[client]", "protocol=tcp", *lines]).encode()
    command = ["bash", "-c", _SCRIPT, "bash", str(len(login)), _VARIABLES + _CONTENTS * with_contents]
    return read_answer(execute(namespace, pod, "server", command, 15, login))


def read_answer(output: str) -> dict[str, Any]:
    found: dict[str, Any] = {"plugin": [], "table": [], "grants": []}
    for line in output.splitlines():
        name, _, value = line.partition("\t")
        if name in ("plugin", "table"):
            found[name].append(json.loads(value) if name == "table" else value)
        elif rights := re.match(r"GRANT (.*) ON \*\.\* TO ", line):
            found["grants"] += re.split(", ?", rights[1])
        else:
            found[name] = value
    if "MariaDB" in found.get("version", ""):
        raise SourceError("it is MariaDB, which MySQL cannot clone. Use restoreFrom with a file from mysqldump")
    if error := re.search(r"^ERROR (\d+) .*?: (.*)", output, re.MULTILINE):
        advice = _ADVICE.get(error[1], "Check spec.importFrom, and that the pods can reach the source")
        raise SourceError(f"{error[2].rstrip('.')} (error {error[1]}). {advice}")
    if "gtid_executed" not in found:
        raise SourceError("its answer cannot be read")
    return found


def obstacles(source: Mapping[str, Any], own: Mapping[str, Any]) -> Iterator[str]:
    """Yields why the source cannot be imported by a server with the variables `own`, each with its cure."""
    version, own_version = (each["version"].partition("-")[0] for each in (source, own))
    again = "delete this MySQLCluster and its PVCs, and create it"
    if not can_clone(version, own_version):
        yield (
            f"It runs MySQL {version}, which {own_version} cannot clone: {again} with the source's version, and "
            "upgrade after the cut-over. For a source before 8.0.33, use restoreFrom with a file from mysqldump"
        )
        return
    if source["gtid_mode"] != "ON" or source["log_bin"] != "ON" or source.get("log_slave_updates") == "OFF":
        yield "It needs a complete binary log with GTIDs: turn on log_bin, log_replica_updates and gtid_mode there"
    elif not source["gtid_executed"]:
        yield "It has no transaction with a GTID yet: commit one there, for example with FLUSH PRIVILEGES"
    if "clone" not in source["plugin"]:
        yield "It lacks the clone plugin: run INSTALL PLUGIN clone SONAME 'mysql_clone.so' there"
    if "ALL PRIVILEGES" not in source["grants"] and (
        lacks := [each for each in _RIGHTS if each not in source["grants"]]
    ):
        yield f"Its account lacks rights: GRANT {', '.join(lacks)} ON *.* to it"
    if source["table"]:
        yield f"A clone would leave {name_list(source['table'])} empty: convert each with ALTER TABLE ... ENGINE=InnoDB"
    if {source.get("validate_password.policy"), source.get("validate_password_policy")} - {None, "LOW"}:
        yield "Its validate_password would refuse the operator's passwords: uninstall it until the copy is made"
    if "mysql_native_password" in source["plugin"] and own.get("mysql_native_password") == "OFF":
        yield "It allows mysql_native_password: set spec.config.mysql_native_password to true"
    for name in (name for name in SHARED if source[name] != own[name]):
        how = f"{again} with" if name in SHARED[-2:] else "set"
        yield f"Its {name} differs: {how} spec.config.{name}: {source[name]}"
