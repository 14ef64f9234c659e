"""The client that `Traffic` runs against an EtcdCluster: through its Service, with a deadline on each request."""

import base64
import http.client
import json
import os
import ssl
import subprocess
import tempfile

from tests.support.writer import AnyWriter, serve


class Writer(AnyWriter):
    FAILURES = (http.client.HTTPException, OSError)

    def __init__(self, host, port, password, secret=""):
        """`secret` has the client's certificate, and is read anew for each connection. None means plain HTTP."""
        super().__init__(password)
        name, self._namespace = host.split(".")[:2]
        self._address, self._secret = (host, port), f"{name}-client-tls" if secret == "" else secret
        self._connection, self._headers = None, {}

    def _write(self, key, value):
        self.call("kv/put", key=_encoded(key.encode()), value=_encoded(value))

    def _read(self, keys):
        found = self.call("kv/range", key=_encoded(min(keys).encode()), range_end=_encoded(max(keys).encode() + b"\0"))
        values = {
            base64.b64decode(item["key"]).decode(): base64.b64decode(item["value"]) for item in found.get("kvs", [])
        }
        return [values.get(key) for key in keys]

    def fill(self, mebibytes):
        self.call("kv/range", key="AA==")
        self._connection.sock.settimeout(60)
        for number in range(mebibytes):
            self._write(f"bulk:{number}", os.urandom(2**20))

    def call(self, path, **request):
        if not self._connection:
            self._connection, self._headers = self._connect(), {}
        self._connection.request("POST", f"/v3/{path}", json.dumps(request), {"Accept": "*/*"} | self._headers)
        response = self._connection.getresponse()
        text = response.read().decode()
        if "user name is empty" in text:
            token = self.call("auth/authenticate", name="root", password=self.password)["token"]
            self._headers = {"Authorization": token}
            return self.call(path, **request)
        if response.status != 200:
            raise ConnectionError(text)
        return json.loads(text)

    def _connect(self):
        if not self._secret:
            return http.client.HTTPConnection(*self._address, timeout=1)
        return http.client.HTTPSConnection(*self._address, timeout=1, context=self._context())

    def _context(self):
        found = subprocess.check_output(["kubectl", "-n", self._namespace, "get", "secret", self._secret, "-o", "json"])
        data = {key: base64.b64decode(value).decode() for key, value in json.loads(found)["data"].items()}
        context = ssl.create_default_context(cadata=data["ca.crt"])
        with tempfile.NamedTemporaryFile("w") as file:
            print(data["tls.crt"], data["tls.key"], file=file, flush=True, sep="\n")
            context.load_cert_chain(file.name)
        return context

    def _disconnect(self):
        if self._connection:
            self._connection.close()
        self._connection = None


def _encoded(data):
    return base64.b64encode(data).decode()


if __name__ == "__main__":
    serve(Writer)
