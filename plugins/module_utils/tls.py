"""The TLS settings with which modules connect to a store's pods."""

from __future__ import annotations

import ssl

# OpenSSL's X509_V_FLAG_NO_CHECK_TIME. A server with an expired certificate must stay reachable, to get a new one.
_NO_CHECK_TIME = 0x200000


def trusting(ca_bundle: str) -> ssl.SSLContext:
    """Returns a TLS context that trusts these CAs.

    It does not check host names, because pods are reached by IP address, which no certificate lists. Instead, a module
    verifies each server's ID before it changes that server.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN | _NO_CHECK_TIME
    context.load_verify_locations(cadata=ca_bundle)
    return context
