"""Turn etcd's own authentication on or off."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_auth
short_description: Set the authentication
description:
  - To turn it on, O(username) and C(root) get their passwords and the role C(root). That always counts as a change.
  - Other users and roles are left alone.
author: The rolecall maintainers
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  enabled:
    description: Whether clients must log in.
    type: bool
    required: true
  root_password:
    description: Required to turn it on.
    type: str
"""

EXAMPLES = r"""
- name: Set the authentication
  rolecall.ops.etcd_auth:
    namespace: shop
    via: "{{ leader }}"
    username: rolecall-operator
    password: "{{ our_password }}"
    enabled: true
    root_password: "{{ root_password }}"
"""

RETURN = r"""
deferred:
  description: Why etcd cannot do it yet.
  returned: when it should be tried again
  type: str
"""

from ..module_utils.etcd.client import MemberError, Session, acting_module, open_session


def create(session: Session, path: str, **request: str) -> bool:
    """False if it exists already."""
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
    module = acting_module(enabled={"type": "bool", "required": True}, root_password={"type": "str", "no_log": True})
    params = module.params
    if params["enabled"] and not (params["password"] and params["root_password"]):
        module.fail_json(msg="enabled: give both password and root_password")
    with open_session(module) as session:
        changes = params["enabled"] or session.logged_in
        if params["enabled"] and not module.check_mode:
            enable(session, {params["username"]: params["password"], "root": params["root_password"]})
        elif changes and not module.check_mode:
            session.call("auth/disable")
    module.exit_json(changed=changes)


if __name__ == "__main__":
    main()
