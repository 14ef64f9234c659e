"""HTTP, from inside the cluster's network and on this machine."""

import contextlib
import functools
import http.server
import json
import threading

_CLIENT = """
import http.client, json, socket, ssl, sys
ask = json.load(sys.stdin)
connection = http.client.HTTPConnection(ask["address"], timeout=5)
if ask["ca"]:
    connection.connect()
    connection.sock = ssl.create_default_context(cadata=ask["ca"]).wrap_socket(connection.sock, server_hostname=ask["host"])
serial = ask["ca"] and connection.sock.getpeercert()["serialNumber"]
connection.request("POST" if ask["body"] else "GET", ask["path"], ask["body"], {"Host": ask["host"] or "any"})
reply = connection.getresponse()
print(json.dumps({"status": reply.status, "text": reply.read().decode(), "serial": serial}))
"""


def fetch(cluster, address, path="/", body=None, host=None, ca=None):
    ask = {"address": address, "path": path, "body": body and json.dumps(body), "host": host, "ca": ca}
    return json.loads(cluster.inside("python", "-c", _CLIENT, input=json.dumps(ask)).stdout)


@contextlib.contextmanager
def serving(folder):
    """Yields its address on loopback, and the paths that were asked for."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
