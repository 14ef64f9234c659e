"""The one exception that is meant for a person."""


class UsageError(Exception):
    """Something that the user must put right. The message names the cause and the fix, and needs no traceback."""
