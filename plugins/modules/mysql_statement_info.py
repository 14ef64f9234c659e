"""Read the slowest statements that MySQL servers have run, without their values."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_statement_info
short_description: List the slowest statements of a MySQL cluster, as digests
description:
  - Ranks the digests in the servers' performance schema by their slowest execution, if that took at least 0.1 s.
  - Times are rounded to one digit, and can only rise while a server runs. So the result soon stops changing under a
    steady load, and can be a check between runs.
  - A server that does not answer is left out.
extends_documentation_fragment: rolecall.ops.mysql
options:
  nodes:
    description: The servers.
    type: list
    elements: dict
    required: true
  limit:
    description: The most statements to return.
    type: int
    default: 5
"""

EXAMPLES = r"""
- name: List the slowest statements
  rolecall.ops.mysql_statement_info:
    namespace: shop
    password: "{{ operator_password }}"
    nodes: [{pod: db-mysql-0-0, ip: 10.244.1.5}]
"""

RETURN = r"""
statements:
  description:
    - The slowest first. Each has its C(digest), its C(text) with a question mark for each value, its
      C(milliseconds), and the default C(database) of its connection if that had one.
  returned: success
  type: list
  elements: dict
"""

from collections.abc import Generator, Iterable, Mapping
from typing import Any

from ..module_utils.arguments import validated
from ..module_utils.mysql.client import COMMON_OPTIONS, NODES_OPTION, Node, Row, ServerError, Servers, run_check_module
from ..module_utils.waiting import concurrently

OPTIONS = {"nodes": NODES_OPTION, "limit": {"type": "int", "default": 5}}
# The table's QUERY_SAMPLE_TEXT has a statement's values, and must never be read. Its timers count picoseconds.
_SLOWEST = """
SELECT DIGEST AS digest, SCHEMA_NAME AS `database`, LEFT(DIGEST_TEXT, 300) AS text,
    MAX_TIMER_WAIT DIV 1e9 AS milliseconds
FROM performance_schema.events_statements_summary_by_digest
WHERE DIGEST IS NOT NULL AND MAX_TIMER_WAIT >= 1e11
ORDER BY MAX_TIMER_WAIT DESC LIMIT %s
"""


def ranked(rows: Iterable[Row], limit: int) -> list[Row]:
    """Merges the servers' rows. The rounded times decide the order, so that statements of one speed do not swap."""
    slowest = {(row["digest"], row["database"] or ""): row for row in sorted(rows, key=lambda row: row["milliseconds"])}
    rounded = {key: row | {"milliseconds": int(float(f"{row['milliseconds']:.1g}"))} for key, row in slowest.items()}
    order = sorted(rounded, key=lambda key: (-rounded[key]["milliseconds"], key))
    return [{name: value for name, value in rounded[key].items() if value is not None} for key in order[:limit]]


def check_answers(arguments: Mapping[str, Any], environment: Mapping[str, str]) -> Generator[dict[str, Any]]:
    """Yields the module's result again and again. The operator calls this between runs."""
    params = validated(COMMON_OPTIONS | OPTIONS, arguments)
    servers = Servers(params, environment)

    def ask(node: Node) -> list[Row]:
        try:
            with servers.session(node) as session:
                return session.rows(_SLOWEST, 20 * params["limit"])  # with spares, which rounding may put level
        except ServerError:
            return []

    while True:
        answers = concurrently(ask, params["nodes"])
        yield {"statements": ranked((row for rows in answers for row in rows), params["limit"])}


def main() -> None:
    run_check_module(check_answers, **OPTIONS)


if __name__ == "__main__":
    main()
