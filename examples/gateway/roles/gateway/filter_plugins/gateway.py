"""Which routes are served, and why the others are not."""

from __future__ import annotations

import hashlib
import re
import ssl
import tempfile
from collections.abc import Callable, Mapping, Sequence
from typing import Any

Object = dict[str, Any]

_LABEL = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
_HOST = re.compile(rf"(\*\.)?{_LABEL}(\.{_LABEL})*")
_PATH = re.compile(r"/|(/(?!\.\.?(/|$))[\w.~-]+)+/?", re.ASCII)


class Unserved(Exception):
    """Its arguments are the reason and the message."""


def gateway_secret_names(routes: Sequence[Object]) -> list[str]:
    return sorted({_secret_name(route["spec"]) for route in routes if "tls" in route["spec"]})


def gateway_leaves(routes: Sequence[Object]) -> list[Object]:
    specs = [
        route["spec"] for route in routes if route["spec"].get("tls") == {} and _HOST.fullmatch(route["spec"]["host"])
    ]
    return [
        {"secret": name, "dns_names": [host]} for name, host in sorted({(_secret_name(s), s["host"]) for s in specs})
    ]


def gateway_issuer(pods: Sequence[Object]) -> str:
    ready = [
        (pod["metadata"]["creationTimestamp"], pod["metadata"]["name"])
        for pod in pods
        if "deletionTimestamp" not in pod["metadata"]
        if any((each["type"], each["status"]) == ("Ready", "True") for each in pod["status"].get("conditions", []))
    ]
    return str(min(ready)[1]) if ready else ""


def gateway_plan(
    routes: Sequence[Object], services: Sequence[Object], secrets: Mapping[str, Mapping[str, str]]
) -> Object:
    """Of two that conflict, the one that is served already stays, and otherwise the older."""
    by_name = {service["metadata"]["name"]: service for service in services}
    holders: dict[tuple[str, str], str] = {}
    certificates: dict[str, tuple[str, str]] = {}  # by host: the Secret, and the route that chose it
    locations: dict[tuple[str, str], list[Object]] = {}  # by host and certificate file
    files, verdicts = {}, {}
    for route in sorted(routes, key=_seniority):
        name, spec, url = route["metadata"]["name"], route["spec"], None
        host, path, place = spec["host"], spec["path"].rstrip("/"), None
        try:
            _claim(name, spec, holders, certificates)
            url, place = _url(spec), (host, "")
            if "tls" in spec:
                pem = _pem(spec, secrets)
                place = host, f"{hashlib.sha256(pem.encode()).hexdigest()[:16]}.pem"
                files[place[1]] = pem
                locations.setdefault((host, ""), []).extend(_locations(path, to="https"))
            locations.setdefault(place, []).extend(_locations(path, to=_address(spec["backend"], by_name)))
            reason, message = "Serving", f"{url} goes to {spec['backend']['service']}:{spec['backend']['port']}."
        except Unserved as why:
            reason, message = why.args
            if place:  # it keeps its place, so that its requests do not go to the backend of a shorter path
                locations.setdefault(place, []).extend(_locations(path, status=503))
        verdicts[name] = {"reason": reason, "message": message, "url": url}
    servers = [
        {"host": host, "certificate": file, "locations": _with_root(sorted(found, key=lambda each: each["path"]))}
        for (host, file), found in sorted(locations.items())
    ]
    return {"servers": servers, "files": files, "verdicts": verdicts}


def _seniority(route: Object) -> tuple[bool, str, str]:
    is_served = (route.get("status", {}).get("url") or "").partition("://")[2] == _url(route["spec"]).partition("://")[
        2
    ]
    return not is_served, route["metadata"]["creationTimestamp"], route["metadata"]["name"]


def _claim(
    name: str, spec: Object, holders: dict[tuple[str, str], str], certificates: dict[str, tuple[str, str]]
) -> None:
    if not _HOST.fullmatch(spec["host"]):
        raise Unserved(
            "InvalidRoute", "spec.host: write a name in lower case, such as shop.example.com or *.example.com."
        )
    if not _PATH.fullmatch(spec["path"]):
        raise Unserved(
            "InvalidRoute", "spec.path: start with /, and use only letters, digits and . _ ~ - between slashes."
        )
    place = spec["host"], spec["path"].rstrip("/")
    if place in holders:
        raise Unserved(
            "RouteConflict", f"The Route {holders[place]} has this host and path. Change spec.path, or delete one."
        )
    if "tls" in spec:
        secret, chooser = certificates.setdefault(spec["host"], (_secret_name(spec), name))
        if secret != _secret_name(spec):
            raise Unserved(
                "RouteConflict", f"spec.tls: the Route {chooser} gives this host another certificate. Use its."
            )
    holders[place] = name


def _pem(spec: Object, secrets: Mapping[str, Mapping[str, str]]) -> str:
    """Tried with OpenSSL, as nginx will, since one that nginx refused would hold up every route."""
    name = _secret_name(spec)
    if name not in secrets:
        raise Unserved("WaitingForCertificate", f"spec.tls: the Secret {name} does not exist yet.")
    pem = "\n".join(str(secrets[name].get(key, "")) for key in ("tls.crt", "tls.key"))
    with tempfile.NamedTemporaryFile("w", encoding="ascii") as file:
        try:
            file.write(pem)
            file.flush()
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(file.name, password="")
        except (ssl.SSLError, ValueError):
            raise Unserved(
                "BadCertificate", f"spec.tls: tls.crt and tls.key of the Secret {name} are no usable pair."
            ) from None
    return pem


def _address(backend: Object, services: Mapping[str, Object]) -> str:
    """Not the name: nginx would refuse the whole file for one that it cannot resolve."""
    spec = services.get(backend["service"], {}).get("spec", {})
    address = spec.get("clusterIP", "None")
    if address == "None" or backend["port"] not in (port["port"] for port in spec.get("ports", [])):
        raise Unserved("BackendMissing", "spec.backend: there is no such Service with a cluster IP and that port.")
    return f"{f'[{address}]' if ':' in address else address}:{int(backend['port'])}"


def _locations(path: str, to: str | None = None, status: int | None = None) -> list[Object]:
    """/api is itself and /api/..., and not /apiary."""
    forms = [(f"{path}/", False), *([(path, True)] if path else [])]
    return [{"path": each, "exact": exact, "to": to, "status": status} for each, exact in forms]


def _with_root(locations: list[Object]) -> list[Object]:
    return locations if any(each["path"] == "/" for each in locations) else [*_locations("", status=404), *locations]


def _secret_name(spec: Object) -> str:
    return str(spec["tls"].get("secretName") or f"gateway-tls-{hashlib.sha256(spec['host'].encode()).hexdigest()[:10]}")


def _url(spec: Object) -> str:
    return f"{'https' if 'tls' in spec else 'http'}://{spec['host']}{spec['path'].rstrip('/') or '/'}"


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {
            function.__name__: function
            for function in (gateway_issuer, gateway_leaves, gateway_plan, gateway_secret_names)
        }
