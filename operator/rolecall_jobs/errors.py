"""The two ways in which a Job fails."""


class JobError(Exception):
    """Another attempt may succeed. The message goes to status, so it never holds a secret."""

    exit_status = 1


class Refusal(JobError):
    """Another attempt would end the same way. The Job's failure policy knows this status."""

    exit_status = 3
