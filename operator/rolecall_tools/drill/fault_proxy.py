"""The proxy of a drilled operator: notes what each task does, and lets the faults of the case strike."""

import contextlib
import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolecall.kube import deep_json, field_paths
from rolecall.kube.client import Client
from rolecall.kube.objects import Key, Object
from rolecall.proxy.calls import Call
from rolecall.proxy.server import Exchange, Proxy, Reply
from rolecall.proxy.session import Session
from rolecall.run import task_results
from rolecall.run.redaction import Secrets
from rolecall_tools.drill import gate
from rolecall_tools.drill.cases import Faults
from rolecall_tools.drill.record import Deed, Point, Record

_STATUSES = {"conflict": (409,), "429": (429,), "5xx": (500, 503), "lost-reply": (504,), "failed-read": (500, 503)}
_WORDING = {  # as the API server's, since some clients pass on only the message
    409: ("Conflict", "Operation cannot be fulfilled"),
    429: ("TooManyRequests", "Too many requests"),
    500: ("InternalError", "Internal error occurred"),
    503: ("ServiceUnavailable", "the server is currently unable to handle the request"),
    504: ("Timeout", "Timeout: request did not complete"),
}


@dataclass
class _Run:
    """Guards one run at the gate."""

    saboteur: "Saboteur"
    session: Session
    point: Point = field(default_factory=lambda: Point("", ""))
    wrote: bool = False

    def starts(self, task: str, place: str) -> None:
        self.point = Point(self.session.secrets.mask(task), task_results.relative(place, self.saboteur.roots))
        self.wrote = False

    def may_go_on(self, changed: bool) -> bool:
        """A task that has written counts as changing, whatever it says."""
        return not (changed or self.wrote) or self.saboteur.survives(self.point)


class Saboteur(Proxy):
    faults: Faults

    def __init__(
        self,
        client: Client,
        guards: dict[str, gate.Guard],
        roots: Sequence[Path],
        record: Record,
        chance: random.Random,
        kill: Callable[[], None],
    ) -> None:
        super().__init__(client)
        self._guards, self._record, self._chance, self._kill = guards, record, chance, kill
        self.roots = tuple(roots)
        self._runs: dict[Key, _Run] = {}
        self._deleted: set[str] = set()
        self.disturbed: set[Key] = set()  # resources whose run under way has met a fault
        self.created: set[Key] = set()
        self.secrets = Secrets({"metadata": {"name": ""}})  # all that the case has met
        self.written: dict[Key, Object] = {}  # with the last manifest, if there was one

    @contextlib.contextmanager
    def admitting(self, session: Session) -> Iterator[Object]:
        with super().admitting(session) as kubeconfig:
            token = kubeconfig["users"][0]["user"]["token"]
            self._guards[token] = self._runs[session.owner.key] = _Run(self, session)
            try:
                yield kubeconfig
            finally:
                del self._guards[token]

    def survives(self, point: Point) -> bool:
        self._record.stage.changes.append(point)
        self._record.note(f"changed: {point}")
        if not self.faults.kills_after(point):
            return True
        self._struck(point, f"killed after {point}")
        self._kill()
        return False

    async def _pass_on(self, exchange: Exchange, session: Session, body: bytes) -> Reply:
        call, run, faults = exchange.call, self._runs[session.owner.key], self.faults
        assert call
        if call.is_dry_run or call.kind.name == "Event":
            return await exchange.reply(body)
        point = run.point._replace(call=f"{call.method} {call.kind.name}")
        is_aimed = faults.is_aimed_at(point)
        if call.method == "GET":
            reply = await exchange.reply(body)
            if call.kind.name == "Secret":
                self.secrets.note(_document(reply) or {})
            found = is_aimed and _document(reply)
            # To fail where there was nothing to find would test nothing.
            return self._fail(point, session) if found and found.get("items", True) else reply
        before = await self._client.get(exchange.request.path) if call.target.name and call.method != "POST" else None
        if is_aimed and faults.api_fault != "lost-reply":
            would_be = None if call.method == "DELETE" else await exchange.try_write(body)
            if _is_a_change(call, before, would_be):
                return self._fail(point, session)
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
            doomed = [each["metadata"] for each in after.get("items") or []]
        elif _is_a_change(call, before, after):
            doomed = [before["metadata"]] if before and call.method == "DELETE" else []
            if not doomed:
                self._note_write(run, point, key, before, after)
        else:
            return reply
        for metadata in (each for each in doomed if each["uid"] not in self._deleted):
            self._deleted.add(metadata["uid"])
            self._note_write(run, point, key._replace(name=metadata["name"]), {}, None)
        return self._fail(point, session) if is_aimed and run.wrote and faults.api_fault == "lost-reply" else reply

    def _note_write(self, run: _Run, point: Point, key: Key, before: Object | None, after: Object | None) -> None:
        stage, run.wrote = self._record.stage, True
        verb, what = "deleted" if after is None else "created" if before is None else "wrote", ""
        if before and after:
            what = ": " + (", ".join(map(field_paths.text, list(field_paths.differing(before, after))[:5])) or "status")
            verb = "rewrote" if key.kind.name == "Secret" and before.get("data") != after.get("data") else verb
        if verb == "created":
            self.created.add(key)
        if verb != "wrote":
            stage.deeds[Deed(verb, key.kind.name, key.name)] += 1
        stage.writes.append(point)
        stage.authors[key.kind.name, key.name] = run.point
        self._record.note(f"{verb} {key.kind.name} {key.name}{what}")

    def _fail(self, point: Point, session: Session) -> Reply:
        fault = self.faults.api_fault
        self.faults.spend(point)
        code = self._chance.choice(_STATUSES[fault])
        self._struck(point, f"the reply to {point} was lost" if fault == "lost-reply" else f"{code} for {point}")
        self.disturbed.add(session.owner.key)
        reason, message = _WORDING[code]
        status = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code}
        status |= {"reason": reason, "message": f"{message} (a fault of the drill)"}
        return Reply(code, {"Content-Type": "application/json"}, json.dumps(status).encode())

    def _struck(self, point: Point, text: str) -> None:
        self._record.stage.struck.append(point)
        self._record.stage.faults.append(text)
        self._record.note(f"FAULT {text}")


def _is_a_change(call: Call, before: Object | None, after: Object | None) -> bool:
    if call.method == "DELETE":
        return bool(before and not before["metadata"].get("deletionTimestamp"))
    if before is None or after is None:
        return after is not None
    # Any other write may meet a status that a controller has changed meanwhile.
    if call.target.subresource == "status":
        return before.get("status") != after.get("status")
    return any(field_paths.differing(before, after))


def _document(reply: Reply) -> Object | None:
    return deep_json.mapping(reply.body) if reply.status < 300 else None
