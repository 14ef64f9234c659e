"""Long-lived threads that restart their work when it raises an exception."""

import threading
import time
import traceback
from collections.abc import Callable

RESTART_DELAY = 1.0


def start(work: Callable[[], None]) -> threading.Thread:
    """Runs `work` in a thread until it returns. An error goes to the supervisor's log, and `work` is called again."""

    def supervise() -> None:
        while True:
            try:
                return work()
            except Exception:
                traceback.print_exc()
                time.sleep(RESTART_DELAY)

    thread = threading.Thread(target=supervise, daemon=True)
    thread.start()
    return thread
