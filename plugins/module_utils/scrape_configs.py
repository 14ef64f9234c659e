"""Turns a ServiceMonitor or a PodMonitor into Prometheus' jobs, with the labels that the Prometheus Operator gives."""

from __future__ import annotations

import re
import ssl
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from .kube.manifests import checksum_of
from .kube.pods import Object

FOLDER = "/etc/prometheus/config"
_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount/"
_LIMITS = ("sampleLimit", "targetLimit", "labelLimit", "labelNameLengthLimit", "labelValueLengthLimit", "bodySizeLimit")
_AS_THEY_ARE = {
    "interval": "scrape_interval",
    "path": "metrics_path",
    "enableHttp2": "enable_http2",
    **dict.fromkeys(("scrapeTimeout", "params", "honorLabels", "honorTimestamps", "followRedirects", "proxyUrl"), ""),
}
_OF_AN_ENDPOINT = (
    *_AS_THEY_ARE, "port", "portNumber", "targetPort", "scheme", "relabelings", "metricRelabelings", "filterRunning",
    "tlsConfig", "basicAuth", "authorization", "bearerTokenFile", "bearerTokenSecret",
)  # fmt: skip
_OF_A_MONITOR = ("selector", "namespaceSelector", "jobLabel", "targetLabels", "podTargetLabels", *_LIMITS)
_OF_A_RELABELING = ("sourceLabels", "separator", "targetLabel", "regex", "modulus", "replacement", "action")
_OF_TLS = ("ca", "caFile", "cert", "keySecret", "serverName", "insecureSkipVerify")
_MOST_NAMESPACES = 50  # each costs a few requests in every run
_POD = "__meta_kubernetes_pod"


class LeftOut(Exception):
    """Why, with the field."""


def namespaces_of(monitor: Object) -> list[str]:
    """Where its targets are. An empty name stands for all namespaces."""
    chosen = monitor["spec"].get("namespaceSelector") or {}
    if len(chosen.get("matchNames") or []) > _MOST_NAMESPACES:
        raise LeftOut(f"spec.namespaceSelector may name {_MOST_NAMESPACES}; use `any`")
    return [""] if chosen.get("any") else list(chosen.get("matchNames") or [monitor["metadata"]["namespace"]])


@dataclass
class Translation:
    monitor: Object
    sources: Mapping[tuple[str, str, str], Mapping[str, str]]  # the data of Secrets and ConfigMaps, by kind and place
    files: dict[str, str] = field(default_factory=dict)  # credentials, which are never in the configuration itself

    def jobs(self) -> list[Object]:
        spec, of_pods = self.monitor["spec"], self.monitor["kind"] == "PodMonitor"
        listed = "podMetricsEndpoints" if of_pods else "endpoints"
        _refuse_others(spec, (*_OF_A_MONITOR, listed), "spec")
        if "selector" not in spec:
            raise LeftOut("spec.selector is missing")
        return [
            self._job(each, f"spec.{listed}[{number}]", number, of_pods)
            for number, each in enumerate(spec.get(listed) or [])
        ]

    def _job(self, endpoint: Object, place: str, number: int, of_pods: bool) -> Object:
        _refuse_others(endpoint, _OF_AN_ENDPOINT, place)
        metadata, spec, names = self.monitor["metadata"], self.monitor["spec"], namespaces_of(self.monitor)
        discovery = {"role": "pod" if of_pods else "endpoints"} | (
            {"namespaces": {"names": names}} if names != [""] else {}
        )
        job = {
            "job_name": f"{'pod' if of_pods else 'service'}Monitor/{metadata['namespace']}/{metadata['name']}/{number}",
            "kubernetes_sd_configs": [discovery],
            "scheme": endpoint.get("scheme", "").lower(),
            "relabel_configs": [*self._relabelings(endpoint, of_pods), *_theirs(endpoint, "relabelings", place)],
            "metric_relabel_configs": _theirs(endpoint, "metricRelabelings", place),
            **{name or _snake(key): endpoint.get(key) for key, name in _AS_THEY_ARE.items()},
            **{_snake(key): spec.get(key) for key in _LIMITS},
            **self._access(endpoint, place),
        }
        return {key: value for key, value in job.items() if value not in (None, "", [], {})}

    def _relabelings(self, endpoint: Object, of_pods: bool) -> Iterator[Object]:
        spec, metadata = self.monitor["spec"], self.monitor["metadata"]
        chosen = _POD if of_pods else "__meta_kubernetes_service"
        yield from _selecting(spec["selector"] or {}, chosen)
        port, target_port = endpoint.get("port"), endpoint.get("portNumber") or endpoint.get("targetPort")
        if port:
            yield _keep(
                [f"{_POD}_container_port_name" if of_pods else "__meta_kubernetes_endpoint_port_name"], _exact(port)
            )
        elif target_port:
            yield _keep(
                [f"{_POD}_container_port_{'number' if isinstance(target_port, int) else 'name'}"], _exact(target_port)
            )
        if endpoint.get("filterRunning", True):
            yield {"action": "drop", "source_labels": [f"{_POD}_phase"], "regex": "Failed|Succeeded"}
        copies = {
            "namespace": "__meta_kubernetes_namespace",
            "pod": f"{_POD}_name",
            "container": f"{_POD}_container_name",
        }
        if of_pods:
            yield {"target_label": "job", "replacement": f"{metadata['namespace']}/{metadata['name']}"}
        else:
            target = [f"__meta_kubernetes_endpoint_address_target_{part}" for part in ("kind", "name")]
            yield {"source_labels": target, "regex": "Node;(.*)", "target_label": "node"}
            copies |= {"service": f"{chosen}_name", "job": f"{chosen}_name"}
        pairs = [(_label(name), f"{chosen}_label_{_label(name)}") for name in spec.get("targetLabels") or []]
        pairs += [(_label(name), f"{_POD}_label_{_label(name)}") for name in spec.get("podTargetLabels") or []]
        pairs += [("job", f"{chosen}_label_{_label(spec['jobLabel'])}")] if spec.get("jobLabel") else []
        for label, source in [*copies.items(), *pairs]:
            yield {"source_labels": [source], "regex": "(.+)", "target_label": label}
        if port or target_port:
            yield {"target_label": "endpoint", "replacement": str(port or target_port)}

    def _access(self, endpoint: Object, place: str) -> Object:
        access: Object = {}
        if path := endpoint.get("bearerTokenFile"):
            access["authorization"] = {"credentials_file": _of_the_account(path, f"{place}.bearerTokenFile")}
        if (endpoint.get("bearerTokenSecret") or {}).get("name"):
            access["authorization"] = {"credentials_file": self._file("Secret", endpoint["bearerTokenSecret"], place)}
        if given := endpoint.get("authorization"):
            credentials = self._file("Secret", given["credentials"], place)
            access["authorization"] = {"type": given.get("type", "Bearer"), "credentials_file": credentials}
        if given := endpoint.get("basicAuth"):
            access["basic_auth"] = {
                f"{name}_file": self._file("Secret", given[name], place) for name in ("username", "password")
            }
        tls = endpoint.get("tlsConfig") or {}
        _refuse_others(tls, _OF_TLS, f"{place}.tlsConfig")
        config = {_snake(name): tls[name] for name in ("serverName", "insecureSkipVerify") if name in tls}
        config |= {"ca_file": _of_the_account(tls["caFile"], f"{place}.tlsConfig.caFile")} if tls.get("caFile") else {}
        config |= {"key_file": self._file("Secret", tls["keySecret"], place)} if tls.get("keySecret") else {}
        for name in ("ca", "cert"):
            for key, reference in (tls.get(name) or {}).items():
                config[f"{name}_file"] = self._file("Secret" if key == "secret" else "ConfigMap", reference, place)
        self._try(config, f"{place}.tlsConfig")
        return access | {"tls_config": config}

    def _try(self, config: Object, place: str) -> None:
        """promtool does not open these files, and a server that cannot read one fails its whole reload."""
        ca, cert, key = (
            self.files.get(config.get(f"{name}_file", "").rpartition("/")[2]) for name in ("ca", "cert", "key")
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            if ca is not None:
                context.load_verify_locations(cadata=ca.encode("ascii", "ignore").decode())
            if (cert, key) != (None, None):
                with tempfile.NamedTemporaryFile("w", encoding="ascii") as file:
                    print(cert, key, sep="\n", file=file, flush=True)
                    context.load_cert_chain(file.name, password="")
        except (ssl.SSLError, ValueError):
            raise LeftOut(f"{place}: ca, or cert with keySecret, is not usable PEM") from None

    def _file(self, kind: str, reference: Object, place: str) -> str:
        source = kind, self.monitor["metadata"]["namespace"], reference["name"]
        content = self.sources.get(source, {}).get(reference["key"])
        if content is None:
            raise LeftOut(f"{place}: the {kind} {reference['name']} with the key {reference['key']} cannot be read")
        name = f"credential-{checksum_of([*source, reference['key']])}"
        self.files[name] = content
        return f"{FOLDER}/{name}"


def _selecting(selector: Object, chosen: str) -> Iterator[Object]:
    _refuse_others(selector, ("matchLabels", "matchExpressions"), "spec.selector")
    terms = [
        {"key": key, "operator": "In", "values": [value]} for key, value in (selector.get("matchLabels") or {}).items()
    ]
    for term in [*terms, *(selector.get("matchExpressions") or [])]:
        value, present = (f"{chosen}_{part}_{_label(term['key'])}" for part in ("label", "labelpresent"))
        if term["operator"] in ("In", "NotIn"):
            rule = _keep([value, present], f"({'|'.join(map(_exact, term['values']))});true")
        elif term["operator"] in ("Exists", "DoesNotExist"):
            rule = _keep([present], "true")
        else:
            raise LeftOut(f"spec.selector: there is no operator {term['operator']}")
        yield rule | {"action": "drop" if "Not" in term["operator"] else "keep"}


def _theirs(endpoint: Object, name: str, place: str) -> list[Object]:
    for number, rule in enumerate(rules := endpoint.get(name) or []):
        _refuse_others(rule, _OF_A_RELABELING, f"{place}.{name}[{number}]")
    return [{_snake(key): value.lower() if key == "action" else value for key, value in rule.items()} for rule in rules]


def _refuse_others(given: Object, known: tuple[str, ...], place: str) -> None:
    """Charts leave empty fields behind, which ask for nothing."""
    if others := [name for name, value in given.items() if name not in known and value not in (None, "", [], {})]:
        raise LeftOut(f"{place}.{others[0]} is not supported")


def _of_the_account(path: str, place: str) -> str:
    """Any other file might be the credentials of another monitor."""
    if path not in (f"{_ACCOUNT}{name}" for name in ("token", "ca.crt")):
        raise LeftOut(f"{place}: only the ServiceAccount's token and ca.crt may be named; use a Secret")
    return path


def _keep(sources: list[str], regex: str) -> Object:
    return {"action": "keep", "source_labels": sources, "regex": regex}


def _exact(value: object) -> str:
    return re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", str(value))


def _label(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_]", "_", name)


def _snake(name: str) -> str:
    return re.sub(r"[A-Z]", lambda found: f"_{found[0].lower()}", name)
