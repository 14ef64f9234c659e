"""Set the password of a MySQL account, and let the old one work for a while."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_password
short_description: Set or rotate the password of an account
description:
  - Creates USER@'%' if it is missing. Call it again after RV(overlap_until), to end the old password. It also undoes a
    change by hand.
  - MySQL keeps two passwords. So a second rotation ends the first overlap. Outside an overlap, a password with white
    space around it also works without that.
  - The state is in the account's attributes, under C(rolecall).
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  primary:
    description: The primary. Its commits must not be waiting for replicas.
    type: dict
    required: true
  user:
    description: The name of the account.
    type: str
    required: true
  user_password:
    description: Its password.
    type: str
    required: true
  overlap:
    description: For how many seconds the old password keeps working.
    type: int
    default: 600
  superuser:
    description: Whether the account gets every privilege.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Set or rotate the password of an account
  rolecall.ops.mysql_password:
    namespace: shop
    password: "{{ password }}"
    primary: {pod: shop-mysql-0-0, ip: 10.244.1.4}
    user: root
    user_password: "{{ root_password }}"
"""

RETURN = r"""
overlap_until:
  description: The Unix time until which the old password works, or null.
  returned: success
  type: int
"""

import string
import time

from ..module_utils.mysql import accounts
from ..module_utils.mysql.client import NODE_OPTION, Session, mysql_module, open_session

_ROTATE = "ALTER USER %s@'%%' IDENTIFIED BY %s RETAIN CURRENT PASSWORD ATTRIBUTE %s"
_IS_EMPTY = "SELECT authentication_string = '' FROM mysql.user WHERE user = %s AND host = '%%'"


def _end_overlap(session: Session, user: str, password: str) -> None:
    if (trimmed := password.strip(string.whitespace + "\ufeff")) and trimmed != password:
        for each in (trimmed, password):
            session.rows(_ROTATE, user, each, accounts.attribute(checksum=None))
    else:
        session.rows("ALTER USER %s@'%%' DISCARD OLD PASSWORD", user)


def main() -> None:
    module = mysql_module(
        primary=NODE_OPTION,
        user={"type": "str", "required": True},
        user_password={"type": "str", "required": True, "no_log": True},
        overlap={"type": "int", "default": 600},
        superuser={"type": "bool", "default": False},
    )
    params, now = module.params, int(time.time())
    user, password = params["user"], params["user_password"]
    revision = accounts.revision(password, params["password"])
    with open_session(module, params["primary"]) as session:
        found = accounts.password_state(session, user)
        until = found and found["overlap_until"]
        is_due = accounts.is_due(found, revision, now)
        if not is_due or module.check_mode:
            module.exit_json(changed=is_due, overlap_until=until)
        if not found:
            notes = accounts.attribute(revision=revision)
            session.rows("CREATE USER %s@'%%' IDENTIFIED BY %s ATTRIBUTE %s", user, password, notes)
        elif found["revision"] != revision or not (found["sealed"] or found["unfinished"]):
            until = now + params["overlap"]
            notes = accounts.attribute(revision=revision, overlapUntil=until, checksum=None)
            # MySQL cannot retain an empty password, which imported data may have.
            is_empty = session.value(_IS_EMPTY, user)
            session.rows(
                _ROTATE.replace(" RETAIN CURRENT PASSWORD", "") if is_empty else _ROTATE, user, password, notes
            )
        if not until or until <= now:
            until = None
            _end_overlap(session, user, password)
        if params["superuser"]:
            session.rows("GRANT ALL ON *.* TO %s@'%%' WITH GRANT OPTION", user)
        accounts.seal(session, user, overlapUntil=until)
    module.exit_json(changed=True, overlap_until=until)


if __name__ == "__main__":
    main()
