"""Decides which Routes are served, and builds nginx's servers and locations from them."""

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


class NotServed(Exception):
    """A Route cannot be served. The arguments are the condition's reason and message."""


def gateway_secret_names(routes: Sequence[Object]) -> list[str]:
    return sorted({_secret_name(route["spec"]) for route in routes if "tls" in route["spec"]})


def gateway_leaves(routes: Sequence[Object]) -> list[Object]:
    """The certificates to issue: one for each host whose Route has an empty `tls`."""
    specs = [
        route["spec"] for route in routes if route["spec"].get("tls") == {} and _HOST.fullmatch(route["spec"]["host"])
    ]
    return [
        {"secret": name, "dns_names": [host]} for name, host in sorted({(_secret_name(s), s["host"]) for s in specs})
    ]


def gateway_issuer(pods: Sequence[Object]) -> str:
    """The name of the oldest ready pod, which is the one that issues certificates."""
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
    """Returns nginx's `servers`, the certificate `files`, and the `statuses` of the Routes by name.

    If two Routes conflict, the one that is already served wins, and otherwise the older one.
    """
    by_name = {service["metadata"]["name"]: service for service in services}
    owners: dict[tuple[str, str], str] = {}
    certificates: dict[str, tuple[str, str]] = {}  # by host: the Secret, and the route that chose it
    locations: dict[tuple[str, str], list[Object]] = {}  # by host and certificate file
    files, statuses = {}, {}
    for route in sorted(routes, key=_precedence):
        name, spec, url = route["metadata"]["name"], route["spec"], None
        host, path, server = spec["host"], spec["path"].rstrip("/"), None
        try:
            _validate_and_reserve(name, spec, owners, certificates)
            url, server = _url(spec), (host, "")
            if "tls" in spec:
                pem = _pem(spec, secrets)
                server = host, f"{hashlib.sha256(pem.encode()).hexdigest()[:16]}.pem"
                files[server[1]] = pem
                locations.setdefault((host, ""), []).extend(_locations(path, to="https"))
            locations.setdefault(server, []).extend(_locations(path, to=_address(spec["backend"], by_name)))
            reason, message = "Serving", f"{url} goes to {spec['backend']['service']}:{spec['backend']['port']}."
        except NotServed as why:
            reason, message = why.args
            if server:  # answer 503, so that its requests do not go to the backend of a shorter path
                locations.setdefault(server, []).extend(_locations(path, status=503))
        statuses[name] = {"reason": reason, "message": message, "url": url}
    servers = [
        {"host": host, "certificate": file, "locations": _with_root(sorted(found, key=lambda each: each["path"]))}
        for (host, file), found in sorted(locations.items())
    ]
    return {"servers": servers, "files": files, "statuses": statuses}


def _precedence(route: Object) -> tuple[bool, str, str]:
    served_url = route.get("status", {}).get("url") or ""
    is_served = served_url.partition("://")[2] == _url(route["spec"]).partition("://")[2]
    return not is_served, route["metadata"]["creationTimestamp"], route["metadata"]["name"]


def _validate_and_reserve(
    name: str, spec: Object, owners: dict[tuple[str, str], str], certificates: dict[str, tuple[str, str]]
) -> None:
    if not _HOST.fullmatch(spec["host"]):
        raise NotServed(
            "InvalidRoute", "spec.host: write a name in lower case, such as shop.example.com or *.example.com."
        )
    if not _PATH.fullmatch(spec["path"]):
        raise NotServed(
            "InvalidRoute", "spec.path: start with /, and use only letters, digits and . _ ~ - between slashes."
        )
    key = spec["host"], spec["path"].rstrip("/")
    if key in owners:
        raise NotServed(
            "RouteConflict", f"The Route {owners[key]} has this host and path. Change spec.path, or delete one."
        )
    if "tls" in spec:
        secret, first_route = certificates.setdefault(spec["host"], (_secret_name(spec), name))
        if secret != _secret_name(spec):
            raise NotServed(
                "RouteConflict",
                f"spec.tls: the Route {first_route} gives this host another certificate. Use the same spec.tls.",
            )
    owners[key] = name


def _pem(spec: Object, secrets: Mapping[str, Mapping[str, str]]) -> str:
    """The certificate and key. They are checked with OpenSSL first, because a bad pair would block every reload."""
    name = _secret_name(spec)
    if name not in secrets:
        raise NotServed("WaitingForCertificate", f"spec.tls: the Secret {name} does not exist yet.")
    pem = "\n".join(str(secrets[name].get(key, "")) for key in ("tls.crt", "tls.key"))
    with tempfile.NamedTemporaryFile("w", encoding="ascii") as file:
        try:
            file.write(pem)
            file.flush()
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(file.name, password="")
        except (ssl.SSLError, ValueError):
            raise NotServed(
                "BadCertificate",
                f"spec.tls: tls.crt and tls.key of the Secret {name} are not a valid certificate and key.",
            ) from None
    return pem


def _address(backend: Object, services: Mapping[str, Object]) -> str:
    """The Service's cluster IP and port. With a DNS name, nginx would reject the whole file if it did not resolve."""
    spec = services.get(backend["service"], {}).get("spec", {})
    address = spec.get("clusterIP", "None")
    if address == "None" or backend["port"] not in (port["port"] for port in spec.get("ports", [])):
        raise NotServed("BackendMissing", "spec.backend: there is no such Service with a cluster IP and that port.")
    return f"{f'[{address}]' if ':' in address else address}:{int(backend['port'])}"


def _locations(path: str, to: str | None = None, status: int | None = None) -> list[Object]:
    """nginx's locations for a path. /api matches /api and /api/..., but not /apiary."""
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
