"""Secrets and certificates such as a user would supply."""

import time
import uuid

from plugins.plugin_utils.certificates import x509


def secret(name, **data):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}


def self_signed(*names):
    """The data of a TLS Secret whose certificate is valid for these DNS names, and is its own CA."""
    data = x509.issue(x509.Names.of(uuid.uuid4().hex, names, []), None, int(time.time()), 86400).as_data("tls")
    return data | {"ca.crt": data["tls.crt"]}
