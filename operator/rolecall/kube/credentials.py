"""The operator's own access to the cluster: a kubeconfig, or the pod's service account."""

import logging
import os
import ssl
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import kubernetes
import yaml

from rolecall.errors import UsageError
from rolecall.util import safe_yaml

log = logging.getLogger(__name__)

_REREAD_AFTER = 60.0  # service account tokens and those of exec plugins rotate
_RETRY_AFTER = 5.0
_OWN_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
_FILES = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


@dataclass(frozen=True)
class Access:
    server: str
    tls: ssl.SSLContext
    tls_name: str | None
    proxy: str | None
    authorization: str | None = field(repr=False)


class Credentials:
    def __init__(self, kubeconfig: str | None = None, context: str | None = None) -> None:
        self._kubeconfig = kubeconfig or os.environ.get("KUBECONFIG") or None
        self._context = context
        self.in_pod = "KUBERNETES_SERVICE_HOST" in os.environ and not self._kubeconfig and not context
        self._tls_by_files: dict[tuple[object, ...], ssl.SSLContext] = {}
        self._lock = threading.Lock()
        self.reload()

    @property
    def stale(self) -> bool:
        return time.monotonic() > self._fresh_until

    def refresh(self) -> None:
        """Reloads, and keeps the last credentials if that fails: a file is often empty while it is being replaced."""
        try:
            self.reload()
        except Exception as error:  # the library raises many kinds for a file that is half written
            self._fresh_until = time.monotonic() + _RETRY_AFTER
            # Not the error's text, which may quote a token from the file.
            log.warning("Cannot reload the credentials (%s), so the last ones stay in use", type(error).__name__)

    def reload(self) -> None:
        """May run an exec plugin, and so block."""
        with self._lock, tempfile.TemporaryDirectory() as folder:  # the library writes the private key to a file
            config = self._load(folder)
            tls = self._tls(config)
            authorization = next((entry["value"] for entry in config.auth_settings().values()), None)
        self.access = Access(config.host.rstrip("/"), tls, config.tls_server_name, config.proxy, authorization)
        self._fresh_until = time.monotonic() + _REREAD_AFTER

    def default_namespace(self) -> str:
        if self.in_pod:
            return _OWN_NAMESPACE.read_text().strip()
        contexts, current = kubernetes.config.list_kube_config_contexts(self._kubeconfig)
        chosen = next((context for context in contexts if context["name"] == self._context), current)
        return str(chosen["context"].get("namespace") or "default")

    def whole_kubeconfig(self) -> dict[str, Any]:
        """A kubeconfig with only the chosen context, for programs that would otherwise use the current one."""
        paths = self._kubeconfig or kubernetes.config.KUBE_CONFIG_DEFAULT_LOCATION
        merged = kubernetes.config.kube_config.KubeConfigMerger(paths).config
        context = merged["contexts"].get_with_name(self._context or merged["current-context"]).value
        config = {"apiVersion": "v1", "kind": "Config", "current-context": context["name"], "contexts": [context]}
        for part in ("cluster", "user"):
            node = merged[f"{part}s"].get_with_name(context["context"][part])
            entry = dict(node.value[part])
            entry |= {name: str(Path(node.path).absolute().parent / entry[name]) for name in _FILES if name in entry}
            config[f"{part}s"] = [node.value | {part: entry}]
        return config

    def _load(self, folder: str) -> kubernetes.client.Configuration:
        config = kubernetes.client.Configuration()
        try:
            if self.in_pod:
                kubernetes.config.load_incluster_config(config)
            else:
                self._check_files()
                kubernetes.config.load_kube_config(
                    self._kubeconfig, self._context, config, persist_config=False, temp_file_path=folder
                )
        except kubernetes.config.ConfigException as error:
            raise UsageError(
                f"No cluster to talk to in {self._kubeconfig or '~/.kube/config'}: {error}\n"
                "Set KUBECONFIG, or run `rolecall sandbox up` and put `rolecall sandbox exec --` before this command."
            ) from None
        return config

    def _check_files(self) -> None:
        for name in (self._kubeconfig or kubernetes.config.KUBE_CONFIG_DEFAULT_LOCATION).split(os.pathsep):
            try:
                if (path := Path(name).expanduser()).is_file():
                    safe_yaml.check(path.read_bytes())
            except (OSError, yaml.YAMLError) as error:
                raise UsageError(f"Cannot read {name}: {error}") from None

    def _tls(self, config: kubernetes.client.Configuration) -> ssl.SSLContext:
        # Connections are pooled by context, so keep it for as long as its files stay the same.
        files = (config.ssl_ca_cert, config.cert_file, config.key_file)
        identity = (*(path and Path(path).read_bytes() for path in files), config.verify_ssl)
        if identity not in self._tls_by_files:
            context = ssl.create_default_context(cafile=config.ssl_ca_cert)
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Python 3.13 sets it, and many clusters' CAs fail it
            if config.cert_file:
                context.load_cert_chain(config.cert_file, config.key_file)
            if not config.verify_ssl:
                context.check_hostname = False
                context.verify_mode = ssl.CERT_NONE
            self._tls_by_files = {identity: context}
        return self._tls_by_files[identity]
