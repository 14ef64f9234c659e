"""An application that keeps writing to a store while a test does something to it."""

import json
import subprocess
import sys
from dataclasses import dataclass

from tests.support.cluster import ROLECALL, ROOT


@dataclass(frozen=True)
class Outcome:
    acknowledged: int
    lost: list[str]  # acknowledged keys that are missing or have another value
    longest_pause: float  # seconds between two acknowledgements
    errors: dict[str, int]  # how often each error occurred, to explain a pause


class Traffic:
    """A context manager that writes from entry to exit. The default password is that in NAME-auth, if that exists."""

    def __init__(self, store, password=None, **options):
        self._store = store
        self._password = password
        self._options = options

    def __enter__(self):
        namespace = self._store.namespace
        self._process = subprocess.Popen(
            [ROLECALL, "sandbox", "exec", "--", sys.executable, "-m", self._store.WRITER],
            env=namespace.cluster.environment,
            cwd=ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        try:
            host = f"{self._store.name}.{namespace.domain}"
            self._send(host=host, port=self._store.PORT, password=self._current_password(), **self._options)
            self._receive()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    def use_password(self, password):
        """Switches to a new password, as an application does during a rotation."""
        self._password = password
        self._send(password=password)

    def finish(self):
        self._send(password=self._current_password(), stop=True)
        self.outcome = Outcome(**self._receive())
        return self.outcome

    def _current_password(self):
        if self._password is not None:
            return self._password
        return self._store.namespace.get(f"secret/{self._store.name}-auth") and self._store.secret("auth", "password")

    def _send(self, **message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def _receive(self):
        line = self._process.stdout.readline()
        assert line, "the traffic client gave up; its reason is on stderr"
        return json.loads(line)
