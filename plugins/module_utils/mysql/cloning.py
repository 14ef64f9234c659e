"""Starts MySQL's clone on an empty server. The copy goes on after the module has ended."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from . import actions
from .client import NoAnswer, ServerError, Session
from .group import clone_state, held
from .server_info import state

_BEGIN_SECONDS = 1  # An error such as a refused login comes within this time.


class Donor(NamedTuple):
    host: str
    port: int
    user: str
    password: str
    ca_file: str  # in the pod of the empty server. Without it, the donor is not verified.


def can_clone(donor: str, recipient: str) -> bool:
    """A clone needs the same series of versions, and before 8.0.37 the same version."""
    one, other = (tuple(map(int, version.split("."))) for version in (donor, recipient))
    return one == other or (one[:2] == other[:2] and min(one, other) >= (8, 0, 37))


def start_clone(session: Session, donor: Donor, check_mode: bool) -> bool:
    """Returns False if a clone is already running. The session cannot be used afterwards."""
    facts = state(session)
    if held(facts) or not facts["read_only"]:
        raise ServerError(f"{session.node['pod']} has data or takes writes, and a clone would erase it")
    if clone_state(facts) == "In Progress":
        return False
    if not check_mode:
        actions.forget_source(session)
        # A clone drops what a failed one has left, which super_read_only forbids. read_only stays on.
        session.rows(
            "SET GLOBAL clone_valid_donor_list = %s, GLOBAL clone_ssl_ca = %s, GLOBAL super_read_only = OFF",
            f"{donor.host}:{donor.port}",
            donor.ca_file,
        )
        session.wait_at_most(_BEGIN_SECONDS)
        with suppress(NoAnswer):
            statement = "CLONE INSTANCE FROM %s@%s:%s IDENTIFIED BY %s REQUIRE SSL"
            session.rows(statement, donor.user, donor.host, donor.port, donor.password)
    return True
