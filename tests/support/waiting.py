import os
import time


def eventually(check, timeout=120, interval=0.2):
    """Calls `check` until it returns a true value without failing an assertion, and returns that value.

    The timeout only keeps a broken test from hanging. It is not an assertion about speed.
    """
    timeout = float(os.environ.get("TEST_PATIENCE", timeout))  # lower it to see a failure sooner
    started = time.monotonic()
    while True:
        try:
            if result := check():
                return result
            problem = AssertionError(f"still {result!r} after {timeout} s")
        except AssertionError as error:
            problem = error
        if time.monotonic() > started + timeout:
            raise problem
        # Back off, because a check takes CPU from the thing that we are waiting for.
        time.sleep(min(max(interval, (time.monotonic() - started) / 10), 1))
