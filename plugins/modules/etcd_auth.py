"""Turn etcd's own authentication on or off."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_auth
short_description: Turn authentication on or off
description:
  - Turning it on gives O(username) and C(root) their passwords and the role C(root), and always reports a change.
  - Other users and roles are left alone.
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  enabled:
    description: Whether clients must log in.
    type: bool
    required: true
  root_password:
    description: The password for the user C(root). Required when O(enabled=true).
    type: str
"""

EXAMPLES = r"""
- name: Turn authentication on or off
  rolecall.ops.etcd_auth:
    namespace: shop
    via: "{{ leader }}"
    username: rolecall-operator
    password: "{{ our_password }}"
    enabled: true
    root_password: "{{ root_password }}"
"""

from ..module_utils.etcd.client import MemberError, Session, etcd_module_with_via, open_session


def create(session: Session, path: str, **request: str) -> bool:
    """Creates a user or a role. Returns False if it already exists."""
    try:
        session.call(path, **request)
    except MemberError as error:
        if "already exists" not in str(error):
            raise
        return False
    return True


def enable(session: Session, passwords: dict[str, str]) -> None:
    create(session, "auth/role/add", name="root")
    for user, password in passwords.items():
        if not create(session, "auth/user/add", name=user, password=password):
            session.call("auth/user/changepw", name=user, password=password)
        session.call("auth/user/grant", user=user, role="root")
    session.call("auth/enable")


def main() -> None:
    module = etcd_module_with_via(
        enabled={"type": "bool", "required": True}, root_password={"type": "str", "no_log": True}
    )
    params = module.params
    if params["enabled"] and not (params["password"] and params["root_password"]):
        module.fail_json(msg="enabled: turning authentication on needs both password and root_password")
    with open_session(module) as session:
        changes = params["enabled"] or session.logged_in
        if params["enabled"] and not module.check_mode:
            enable(session, {params["username"]: params["password"], "root": params["root_password"]})
        elif changes and not module.check_mode:
            session.call("auth/disable")
    module.exit_json(changed=changes)


if __name__ == "__main__":
    main()
