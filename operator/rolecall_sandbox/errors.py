"""The sandbox's error type."""


class SandboxError(Exception):
    """A failure that the command line prints without a traceback. The message says what to do."""
