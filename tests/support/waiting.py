import os
import time


def eventually(check, timeout=120, interval=0.2):
    """The first true result of `check`. The limit only keeps a broken test from hanging; it measures nothing."""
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
        # Ever less often, since each look may start kubectl, and that takes CPU from what is being waited for.
        time.sleep(min(max(interval, (time.monotonic() - started) / 5), 2))
