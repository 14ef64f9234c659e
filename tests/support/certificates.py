"""Secrets and certificates such as a user would supply."""

import trustme


def secret(name, **data):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}


def tls_data(*names):
    """The data of a TLS Secret whose certificate is valid for these DNS names, and is signed by a new CA."""
    ca = trustme.CA()
    issued = ca.issue_cert(*names)
    files = {"ca.crt": ca.cert_pem, "tls.crt": issued.cert_chain_pems[0], "tls.key": issued.private_key_pem}
    return {name: pem.bytes().decode() for name, pem in files.items()}
