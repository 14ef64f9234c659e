"""The operator's log: text for a person, or a JSON object a line with the resource and the run that it is about."""

import contextvars
import datetime
import json
import logging
import secrets

from rolecall.kube.objects import Key

_RUN: contextvars.ContextVar[dict[str, str] | None] = contextvars.ContextVar("run", default=None)


def start(level: int, as_json: bool = False) -> None:
    handler = logging.StreamHandler()
    text = logging.Formatter("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%d %H:%M:%S")
    handler.setFormatter(_Json() if as_json else text)
    logging.basicConfig(handlers=[handler])
    logging.getLogger("rolecall").setLevel(level)


def enter_run(key: Key) -> None:
    """Adds the resource and a new run ID to the JSON log lines of this asyncio task, and of those that it starts."""
    _RUN.set({"kind": key.kind.name, "namespace": key.namespace, "name": key.name, "run": secrets.token_hex(6)})


def run_id() -> str:
    return (_RUN.get() or {}).get("run", "")


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.datetime.fromtimestamp(record.created, datetime.UTC).isoformat(timespec="milliseconds")
        entry = {"ts": moment, "level": record.levelname.lower(), "msg": record.getMessage(), **(_RUN.get() or {})}
        return json.dumps(entry | ({"stacktrace": self.formatException(record.exc_info)} if record.exc_info else {}))
