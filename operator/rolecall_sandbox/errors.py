"""The one failure that the command line prints without a traceback."""


class SandboxError(Exception):
    """Something is wrong, and the message says what to do about it."""
