"""TLS to a store's servers."""

import ssl


def trusting(authorities: str) -> ssl.SSLContext:
    """Pods are dialled by address, which no certificate names."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.load_verify_locations(cadata=authorities)
    return context
