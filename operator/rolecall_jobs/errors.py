"""The ways in which a Job fails."""


class JobError(Exception):
    """A failure that a retry may fix. The message is shown in the status, so it must never contain a secret."""

    exit_status = 1


class PermanentError(JobError):
    """A failure that a retry cannot fix. The Job's podFailurePolicy stops at this exit status."""

    exit_status = 3


class AlreadyFilled(PermanentError):
    """A restore's volume may be a server's by now, so no Job overwrites it. The roles match on the message."""

    def __init__(self) -> None:
        super().__init__("The volume already holds restored data, and is left as it is.")
