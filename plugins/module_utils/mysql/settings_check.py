"""Has a running server's own programs judge settings, without changing anything."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from .settings import Settings, as_lines, assignment

# --validate-config reads the options as a start would, and opens no data. It lets pass a name that only a started
# server can look up, such as that of a time zone. A SET statement checks those, and its second half always fails.
SCRIPT = r"""
file=$(mktemp) || exit
trap 'rm -f "$file"' EXIT
{ printf '[mysqld]\n%s' "$1"; cat "${CONFIG:-/etc/rolecall/config}/my.cnf"; } >"$file"
mysqld --defaults-file="$file" --validate-config --log-error-verbosity=2 2>&1 || echo '[Invalid]'
printf %s "$2" | mysql --defaults-file="${RUN:-/var/run/mysqld}/client.cnf" --connect-timeout=2 --force 2>&1
exit 0
"""
_NEVER = "GLOBAL max_connections = 'never'"
_NOT_ONLINE = ("1193", "1228", "1229", "1238")  # only an option, or only for a session, or read-only
_OBJECTION = re.compile(
    r"unknown (variable|option)|Error while setting|was not recognized|adjusted to|is not valid for|Unknown (locale|"
    r"collation)|not a compiled character set|default time zone|lower_case_table_names|page[ _]size|"
    r"authentication.policy",
    re.IGNORECASE,
)


class Verdict(NamedTuple):
    """`is_complete` is false if no server answered, so that only the options were read."""

    problems: list[str]
    is_complete: bool


def check(settings: Settings, run: Callable[[list[str]], str]) -> Verdict:
    """`run` runs a command beside a server, and returns its output."""
    texts = [name for name, value in settings.items() if isinstance(value, str)]
    if settings.get("mysql_native_password") in ("ON", 1):  # The running server may not have that plugin yet.
        texts = [name for name in texts if "mysql_native_password" not in str(settings[name])]
    statements = [f"SET {assignment(name, settings[name])}, {_NEVER};\n" for name in texts]
    output = run(["bash", "-c", SCRIPT, "bash", as_lines(settings), "".join([*statements, f"SET {_NEVER};\n"])])
    problems = objections(re.sub(r"(?m)^ERROR .*", "", output), settings)
    answers = re.findall(r"^ERROR (\d+) \(\w+\) at line (\d+): (.*)", output, re.MULTILINE)
    for code, line, text in answers:
        if code not in _NOT_ONLINE and "'max_connections'" not in text and int(line) <= len(texts):
            problems.setdefault(texts[int(line) - 1], text)
    if "[Invalid]" in output and not problems:
        problems[""] = next(iter(re.findall(r"\[ERROR\].*\] (.*)", output)), "no reason is given")
    return Verdict(as_messages(problems), bool(answers))


def objections(log: str, settings: Settings) -> dict[str, str]:
    """Returns what a server's log says against settings, by name. An error that names none is under the key ""."""
    found: dict[str, str] = {}
    for line in (line for line in log.splitlines() if _OBJECTION.search(line) and "is deprecated" not in line):
        text = re.sub(r"^(.*\[(Server|InnoDB)\] )?(\S*mysqld: )?", "", line)
        words = re.findall(r"\w+", text.replace("-", "_"))
        named = [name for name in settings if name in words]
        named = named or [name for name, value in settings.items() if f"'{value}'" in text]
        if named or "[ERROR]" in line:
            name = next(iter(named), "")
            # The first line about a value that is no number says that it was adjusted, and the next that it failed.
            found[name] = text if "Error while setting" in text else found.get(name, text)
    return found


def as_messages(problems: dict[str, str]) -> list[str]:
    return [
        f"{f'spec.config.{name}'.rstrip('.')}: MySQL refuses this ({text[:300].rstrip('.')}); correct or remove it."
        for name, text in problems.items()
    ]
