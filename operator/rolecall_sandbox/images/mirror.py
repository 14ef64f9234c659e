"""A read-only registry that the nodes pull from, so that an image is unpacked only where a pod needs it."""

import hashlib
import http.server
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from rolecall_sandbox.images import store

ROUTE = re.compile(r"/v2/(?P<repository>[\w./-]+)/(?P<kind>manifests|blobs)/(?P<reference>[\w.-]+|sha256:[0-9a-f]{64})")


def digest(manifest: Path) -> str:
    return "sha256:" + hashlib.sha256(manifest.read_bytes()).hexdigest()


def find(images: Mapping[str, Path], url: str) -> Path | None:
    """The manifest or blob file that a registry URL refers to, if there is one."""
    route = ROUTE.fullmatch(url.partition("?")[0])
    if not route:
        return None
    reference = route["reference"]
    if route["kind"] == "blobs":
        blobs = (image / "blobs" / reference.removeprefix("sha256:") for image in images.values())
        return next(filter(Path.is_file, blobs), None)
    if reference.startswith("sha256:"):
        manifests = (image / "manifest.json" for image in images.values())
        return next((manifest for manifest in manifests if digest(manifest) == reference), None)
    image = images.get(f"{route['repository'].removeprefix('library/')}:{reference}")
    return image / "manifest.json" if image else None


def listen(address: tuple[str, int], images: Callable[[], Mapping[str, Path]]) -> http.server.HTTPServer:
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self) -> None:
            self._send_headers()

        def do_GET(self) -> None:
            if path := self._send_headers():
                with path.open("rb") as file:
                    self.connection.sendfile(file)

        def _send_headers(self) -> Path | None:
            path = find(images(), self.path)
            self.send_response(200 if path else 404)
            self.send_header("Content-Length", str(path.stat().st_size if path else 0))
            if path and path.name == "manifest.json":
                self.send_header("Content-Type", store.MANIFEST_TYPE)
                self.send_header("Docker-Content-Digest", digest(path))
            self.end_headers()
            return path

    class Server(http.server.ThreadingHTTPServer):
        request_queue_size = 128

        def server_bind(self) -> None:
            self.socket.bind(address)  # the base class would resolve the host name, and DNS is not running yet

    return Server(address, Handler)
