"""The client behind `Traffic`. Runs inside the cluster's network; messages in and out are lines of JSON."""

import json
import sys
import threading
import time
import uuid
from collections import Counter

PATIENCE = 60  # seconds to wait for the first write, the last write and each read


class AnyWriter(threading.Thread):
    """Retries each write until it is acknowledged. A subclass defines FAILURES, _write, _read and _disconnect."""

    INTERVAL = 0.01
    LONGEST_LIFE = 1200

    def __init__(self, password):
        super().__init__(daemon=True)
        self.password = password
        self._prefix = f"traffic:{uuid.uuid4().hex[:8]}"
        self._stopping = threading.Event()
        self._last_acknowledgement = None
        self.writing = threading.Event()
        self.keys = []
        self.longest_pause = 0
        self.errors = Counter()

    def run(self):
        end = time.monotonic() + self.LONGEST_LIFE
        while time.monotonic() < end:
            last = self._stopping.wait(self.INTERVAL)
            key = f"{self._prefix}:{len(self.keys):07}"
            self._retry(lambda key=key: self._write(key, _value(key)), end)
            self.keys.append(key)
            now = time.monotonic()
            self.longest_pause = max(self.longest_pause, now - (self._last_acknowledgement or now))
            self._last_acknowledgement = now
            self.writing.set()
            if last:
                self._last_acknowledgement = None
                return

    def finish(self):
        self._stopping.set()
        self.join(PATIENCE)
        assert self._last_acknowledgement is None, f"the writer did not last to the end: {self.errors}"
        return {
            "acknowledged": len(self.keys),
            "lost": self.missing(self.keys),
            "longest_pause": self.longest_pause,
            "errors": self.errors,
        }

    def missing(self, keys):
        """The keys that are missing or have a wrong value. Do not call it while the thread is writing."""
        lost = []
        for start in range(0, len(keys), 500):
            some = keys[start : start + 500]
            values = self._retry(lambda some=some: self._read(some), time.monotonic() + PATIENCE)
            lost += [key for key, value in zip(some, values, strict=True) if value != _value(key)]
        return lost

    def _retry(self, action, deadline):
        while True:
            try:
                return action()
            except self.FAILURES as error:
                self.errors[f"{type(error).__name__}: {error}"[:120]] += 1
                self._disconnect()
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)


def _value(key):
    return f"value of {key}".encode()


def serve(writer_class):
    writer = writer_class(**json.loads(sys.stdin.readline()))
    writer.start()
    assert writer.writing.wait(PATIENCE), f"no write was acknowledged: {writer.errors}"
    print("{}", flush=True)
    for message in map(json.loads, sys.stdin):
        writer.password = message["password"]
        if message.get("stop"):
            print(json.dumps(writer.finish()), flush=True)
            return
