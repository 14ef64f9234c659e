"""The API proxy of the operator under test. It records what each task does, and injects the case's faults."""

import asyncio
import contextlib
import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolecall.kube import deep_json, field_paths
from rolecall.kube.client import Client
from rolecall.kube.objects import Key, Object
from rolecall.overlay import layout
from rolecall.proxy.calls import Call
from rolecall.proxy.server import Exchange, Proxy, Reply
from rolecall.proxy.session import Session
from rolecall.run import task_results
from rolecall.run.redaction import Secrets
from rolecall_tools.drill import gate
from rolecall_tools.drill.cases import PendingFaults
from rolecall_tools.drill.record import CaseRecord, FaultPoint, Mutation

_STATUSES = {"conflict": (409,), "429": (429,), "5xx": (500, 503), "lost-reply": (504,), "failed-read": (500, 503)}
# The API server's own wording, because some clients pass on only the message.
_REASONS_AND_MESSAGES = {
    409: ("Conflict", "Operation cannot be fulfilled"),
    429: ("TooManyRequests", "Too many requests"),
    500: ("InternalError", "Internal error occurred"),
    503: ("ServiceUnavailable", "the server is currently unable to handle the request"),
    504: ("Timeout", "Timeout: request did not complete"),
}


@dataclass
class _ObservedRun:
    """Tracks the current task of one run. It is that run's `gate.RunObserver`."""

    proxy: "FaultInjectingProxy"
    session: Session
    point: FaultPoint = field(default_factory=lambda: FaultPoint("", ""))
    last_write: str = ""  # of the current task, such as "created Secret login"
    killed: bool = False
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    def task_started(self, task: str, place: str) -> None:
        place = task_results.relative(layout.without_layout(place), self.proxy.roots)
        self.point = FaultPoint(self.session.secrets.mask(task), place)
        self.last_write = ""

    def may_continue(self, changed: bool) -> bool:
        """A task that wrote to the API counts as a change, even if it reports "ok"."""
        return not (changed or self.last_write) or self.proxy.on_change(self.point)


class FaultInjectingProxy(Proxy):
    faults: PendingFaults

    def __init__(
        self,
        client: Client,
        observers: dict[str, gate.RunObserver],
        roots: Sequence[Path],
        record: CaseRecord,
        rng: random.Random,
        kill: Callable[[], None],
    ) -> None:
        super().__init__(client)
        self._observers, self._record, self._rng, self._kill = observers, record, rng, kill
        self.roots = tuple(roots)
        self._runs: dict[Key, _ObservedRun] = {}
        self._deleted: set[str] = set()
        self.faulted: set[Key] = set()  # resources whose current run got an API fault
        self.created: set[Key] = set()
        self.secrets = Secrets({"metadata": {"name": ""}})  # every Secret seen during the case
        self.written: dict[Key, Object] = {}  # the last manifest sent for each object, or {}

    @contextlib.contextmanager
    def admitting(self, session: Session) -> Iterator[Object]:
        with super().admitting(session) as kubeconfig:
            token = kubeconfig["users"][0]["user"]["token"]
            run = self._observers[token] = self._runs[session.owner.key] = _ObservedRun(self, session)
            try:
                yield kubeconfig
            finally:
                del self._observers[token]
                run.ended.set()

    def on_change(self, point: FaultPoint) -> bool:
        """Records that a task changed something, and kills the operator if that is due. Returns False if it did."""
        self._record.stage.changes.append(point)
        self._record.log(f"changed: {point}")
        if not self.faults.kills_after(point):
            return True
        self._record_fault(f"killed after {point}")
        self._kill()
        return False

    async def _pass_on(self, exchange: Exchange, session: Session, body: bytes) -> Reply:
        call, run, faults = exchange.call, self._runs[session.owner.key], self.faults
        assert call
        if call.is_dry_run or call.kind.name == "Event":
            return await exchange.reply(body)
        point = run.point._replace(call=f"{call.method} {call.kind.name}")
        should_fail = faults.should_fail(point)
        if call.method == "GET":
            reply = await exchange.reply(body)
            if call.kind.name == "Secret":
                self.secrets.note(_document(reply) or {})
            found = should_fail and _document(reply)
            # Fail only reads that found something. Otherwise a role that takes the error for "not found" would pass.
            return self._fail(point, session) if found and found.get("items", True) else reply
        before = await self._client.get(exchange.request.path) if call.target.name and call.method != "POST" else None
        if should_fail and faults.api_fault != "lost-reply" and await _would_change(exchange, before, body):
            return self._fail(point, session)
        is_later_write = faults.kills_inside_tasks and run.last_write and await _would_change(exchange, before, body)
        if is_later_write and not run.killed and faults.kills_before(point):
            name = call.target.name or (deep_json.mapping(body) or {}).get("metadata", {}).get("name", "")
            next_write = f"{point.call} {name}".strip()
            self._record_fault(f"killed inside {run.point}, after it {run.last_write} and before {next_write}")
            run.killed = True
            self._kill()
        if run.killed:
            await run.ended.wait()  # with a reply, the task could handle the error before the signal arrives
            return Reply(503, {}, b"")
        reply = await exchange.reply(body)
        after = _document(reply)
        if after is None:
            return reply
        if call.kind.name == "Secret":
            self.secrets.note(after)
        name = call.target.name or after.get("metadata", {}).get("name", "")
        key = Key(call.kind, call.target.namespace, name)
        if name and call.method != "DELETE" and not call.target.subresource:
            self.written[key] = deep_json.mapping(body) or self.written.get(key, {})
        if call.method == "DELETE" and not name:
            deleted = [each["metadata"] for each in after.get("items") or []]
        elif _is_a_change(call, before, after):
            deleted = [before["metadata"]] if before and call.method == "DELETE" else []
            if not deleted:
                self._record_write(run, point, key, before, after)
        else:
            return reply
        for metadata in (each for each in deleted if each["uid"] not in self._deleted):
            self._deleted.add(metadata["uid"])
            self._record_write(run, point, key._replace(name=metadata["name"]), {}, None)
        loses_reply = should_fail and run.last_write and faults.api_fault == "lost-reply"
        return self._fail(point, session) if loses_reply else reply

    def _record_write(
        self, run: _ObservedRun, point: FaultPoint, key: Key, before: Object | None, after: Object | None
    ) -> None:
        stage = self._record.stage
        verb, what = "deleted" if after is None else "created" if before is None else "wrote", ""
        if before and after:
            what = ": " + (", ".join(map(field_paths.text, list(field_paths.differing(before, after))[:5])) or "status")
            verb = "rewrote" if key.kind.name == "Secret" and before.get("data") != after.get("data") else verb
        if verb == "created":
            self.created.add(key)
        if verb != "wrote":
            stage.mutations[Mutation(verb, key.kind.name, key.name)] += 1
        stage.writes.append(point)
        if run.last_write:
            stage.later_writes.append(point)
        run.last_write = f"{verb} {key.kind.name} {key.name}"
        stage.last_writers[key.kind.name, key.name] = run.point
        self._record.log(run.last_write + what)

    def _fail(self, point: FaultPoint, session: Session) -> Reply:
        fault = self.faults.api_fault
        self.faults.mark_failed(point)
        code = self._rng.choice(_STATUSES[fault])
        self._record_fault(f"the reply to {point} was lost" if fault == "lost-reply" else f"{code} for {point}")
        self.faulted.add(session.owner.key)
        reason, message = _REASONS_AND_MESSAGES[code]
        status = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code}
        status |= {"reason": reason, "message": f"{message} (injected by rolecall drill)"}
        return Reply(code, {"Content-Type": "application/json"}, json.dumps(status).encode())

    def _record_fault(self, text: str) -> None:
        self._record.stage.faults.append(text)
        self._record.log(f"FAULT {text}")


async def _would_change(exchange: Exchange, before: Object | None, body: bytes) -> bool:
    """Whether a write would change anything, as a dry run shows."""
    call = exchange.call
    assert call
    return _is_a_change(call, before, None if call.method == "DELETE" else await exchange.try_write(body))


def _is_a_change(call: Call, before: Object | None, after: Object | None) -> bool:
    if call.method == "DELETE":
        return bool(before and not before["metadata"].get("deletionTimestamp"))
    if before is None or after is None:
        return after is not None
    # Compare status only for status writes. During any other write, a controller may have changed it.
    if call.target.subresource == "status":
        return before.get("status") != after.get("status")
    return any(field_paths.differing(before, after))


def _document(reply: Reply) -> Object | None:
    return deep_json.mapping(reply.body) if reply.status < 300 else None
