"""A stand-in for metrics-server, so that Kubernetes' own HorizontalPodAutoscaler can be tested.

It runs in the API server's network. It reports that the shards of a RedisCluster share TOTAL_MIB evenly, and that each
pod of a shard holds that shard's part, as a master and its replicas do.
"""

import contextlib
import http.server
import json
import ssl
import subprocess
import sys
import threading
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import trustme

from tests.support.cluster import ROLECALL, ROOT

TOTAL_MIB = 400
GROUP = "metrics.k8s.io/v1beta1"


@contextlib.contextmanager
def serving(namespace):
    command = [ROLECALL, "sandbox", "exec", "--", sys.executable, "-m", __name__, namespace.name]
    options = {"env": namespace.cluster.environment, "cwd": ROOT, "text": True}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        target = {"namespace": namespace.name, "name": "metrics", "port": int(process.stdout.readline())}
        group, version = GROUP.split("/")
        spec = {"group": group, "version": version, "groupPriorityMinimum": 100, "versionPriority": 100}
        namespace.kubectl("create", "service", "externalname", "metrics", "--external-name=localhost")
        namespace.apply(
            {
                "apiVersion": "apiregistration.k8s.io/v1",
                "kind": "APIService",
                "metadata": {"name": f"{version}.{group}"},
                "spec": spec | {"service": target, "insecureSkipTLSVerify": True},
            }
        )
        try:
            yield
        finally:
            namespace.kubectl("delete", "apiservice", f"{version}.{group}")


def _names(kind, *options):
    command = ["kubectl", "-n", sys.argv[1], "get", kind, *options, "-o", "jsonpath={.items[*].metadata.name}"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if url.path == f"/apis/{GROUP}":
            body = {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": GROUP}
            body["resources"] = [{"name": "pods", "namespaced": True, "kind": "PodMetrics", "verbs": ["list"]}]
        elif url.path.endswith("/pods"):
            usage = {"memory": f"{TOTAL_MIB // len(_names('statefulsets'))}Mi"}
            reading = {"timestamp": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}", "window": "15s"}
            reading["containers"] = [{"name": "server", "usage": usage}]
            pods = _names("pods", "-l", parse_qs(url.query)["labelSelector"][0])
            items = [{"metadata": {"name": pod, "namespace": sys.argv[1]}} | reading for pod in pods]
            body = {"kind": "PodMetricsList", "apiVersion": GROUP, "items": items}
        else:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def main():
    """Prints its port, and serves until its standard input is closed."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("localhost").configure_cert(context)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
