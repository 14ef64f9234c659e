"""Does a mutual TLS handshake for each host name in the arguments, and prints the client's common name.

Standard input has two Secrets as JSON: the server's, then the client's.
"""

import base64
import json
import socket
import ssl
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor


def context(protocol, secret):
    data = {key: base64.b64decode(value) for key, value in secret["data"].items()}
    tls = ssl.SSLContext(protocol)
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.verify_flags |= ssl.VERIFY_X509_STRICT
    tls.load_verify_locations(cadata=data["ca.crt"].decode())
    with tempfile.NamedTemporaryFile() as file:
        file.write(data["tls.crt"] + data["tls.key"])
        file.flush()
        tls.load_cert_chain(file.name)
    return tls


def handshake(server, client, host):
    near, far = socket.socketpair()
    with near, far, ThreadPoolExecutor() as pool:
        near.settimeout(30)
        far.settimeout(30)
        accepting = pool.submit(context(ssl.PROTOCOL_TLS_SERVER, server).wrap_socket, far, server_side=True)
        with (
            context(ssl.PROTOCOL_TLS_CLIENT, client).wrap_socket(near, server_hostname=host),
            accepting.result() as peer,
        ):
            return dict(part[0] for part in peer.getpeercert()["subject"]).get("commonName")


if __name__ == "__main__":
    server, client = json.load(sys.stdin)
    for host in sys.argv[1:]:
        print(handshake(server, client, host))
