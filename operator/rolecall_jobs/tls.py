"""TLS to a store's servers."""

import ssl


def client_context(ca_pem: str) -> ssl.SSLContext:
    """A client context that trusts these CAs. Host names are not checked, because pods are reached by IP address."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.load_verify_locations(cadata=ca_pem)
    return context


def unverified_context() -> ssl.SSLContext:
    """A client context for a server that has made its own certificate. It encrypts, and trusts any server."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context
