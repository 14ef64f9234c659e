"""Issues and parses X.509 certificates. Times are seconds since the epoch."""

from __future__ import annotations

import datetime
import ipaddress
import secrets
from collections.abc import Iterable
from dataclasses import dataclass

from cryptography import exceptions, x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

BACKDATE = 60  # seconds, for a peer whose clock is behind
USAGES = {"server": ExtendedKeyUsageOID.SERVER_AUTH, "client": ExtendedKeyUsageOID.CLIENT_AUTH}


@dataclass(frozen=True)
class Names:
    common_name: str
    alternatives: frozenset[x509.GeneralName]

    @classmethod
    def of(cls, common_name: str, dns_names: Iterable[str], ip_addresses: Iterable[str]) -> Names:
        addresses = (x509.IPAddress(ipaddress.ip_address(address)) for address in ip_addresses)
        return cls(common_name, frozenset([*map(x509.DNSName, dns_names), *addresses]))

    @classmethod
    def on(cls, certificate: x509.Certificate) -> Names:
        common_names = certificate.subject.get_attributes_for_oid(NameOID.COMMON_NAME)
        found = (each.value for each in certificate.extensions if isinstance(each.value, x509.SubjectAlternativeName))
        return cls(str(common_names[0].value) if common_names else "", frozenset(next(found, ())))


@dataclass(frozen=True)
class KeyPair:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    def as_data(self, stem: str) -> dict[str, str]:
        key = self.key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        return {f"{stem}.crt": as_pem([self.certificate]), f"{stem}.key": key.decode()}


def as_pem(certificates: Iterable[x509.Certificate]) -> str:
    return "".join(each.public_bytes(serialization.Encoding.PEM).decode() for each in certificates)


def read_certificates(text: str) -> list[x509.Certificate]:
    """The certificates in a PEM text, or [] if any part of it is damaged."""
    try:
        certificates = x509.load_pem_x509_certificates(text.encode())
        for each in certificates:  # these parts are parsed only when asked for
            _ = each.subject, each.issuer, each.extensions, each.public_key()
    except (ValueError, TypeError, exceptions.UnsupportedAlgorithm, x509.InvalidVersion, x509.DuplicateExtension):
        return []
    return certificates


def read_key(text: str) -> PrivateKeyTypes | None:
    try:
        # An RSA key is only ever compared, and checking its primes would cost more than the rest of a run.
        return serialization.load_pem_private_key(text.encode(), None, unsafe_skip_rsa_key_validation=True)
    except (ValueError, TypeError, exceptions.UnsupportedAlgorithm):
        return None


def read_pair(data: dict[str, str], stem: str) -> KeyPair | None:
    certificates, key = read_certificates(data.get(f"{stem}.crt", "")), read_key(data.get(f"{stem}.key", ""))
    if (
        certificates
        and isinstance(key, ec.EllipticCurvePrivateKey)
        and key.public_key() == certificates[0].public_key()
    ):
        return KeyPair(certificates[0], key)
    return None


def issued_at(certificate: x509.Certificate) -> int:
    return int(certificate.not_valid_before_utc.timestamp()) + BACKDATE


def expires_at(certificate: x509.Certificate) -> int:
    return int(certificate.not_valid_after_utc.timestamp())


def lifetime(certificate: x509.Certificate) -> int:
    return expires_at(certificate) - issued_at(certificate)


def signed_by(certificate: x509.Certificate, issuer: x509.Certificate) -> bool:
    try:
        certificate.verify_directly_issued_by(issuer)
    except (ValueError, TypeError, exceptions.InvalidSignature, exceptions.UnsupportedAlgorithm):
        return False
    return True


def is_ca(certificate: x509.Certificate) -> bool:
    return any(isinstance(each.value, x509.BasicConstraints) and each.value.ca for each in certificate.extensions)


def new_ca(name: str, now: int, duration: int) -> KeyPair:
    # Some clients pick an issuer by its name alone, so the old and the new CA must have different names.
    names = Names(f"{name[:55]} {secrets.token_hex(4)}", frozenset())
    return issue(names, None, now, duration)


def new_leaf(names: Names, issuer: KeyPair, now: int, duration: int) -> KeyPair:
    return issue(names, issuer, now, duration)


def issue(names: Names, issuer: KeyPair | None, now: int, duration: int) -> KeyPair:
    """A certificate with a new key. Without an issuer, it is a self-signed CA."""
    key = ec.generate_private_key(ec.SECP256R1())
    signing_key = issuer.key if issuer else key
    attributes = {NameOID.ORGANIZATION_NAME: "rolecall", NameOID.COMMON_NAME: names.common_name}
    subject = x509.Name([x509.NameAttribute(oid, value) for oid, value in attributes.items() if value])
    usage = x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=not issuer,
        crl_sign=not issuer,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    builder = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer.certificate.subject if issuer else subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(datetime.datetime.fromtimestamp(now - BACKDATE, datetime.UTC))
        .not_valid_after(datetime.datetime.fromtimestamp(now + duration, datetime.UTC))
        .add_extension(x509.BasicConstraints(ca=not issuer, path_length=None if issuer else 0), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signing_key.public_key()), critical=False)
    )
    if issuer:
        builder = builder.add_extension(x509.ExtendedKeyUsage(USAGES.values()), critical=False)
    if names.alternatives:
        builder = builder.add_extension(
            x509.SubjectAlternativeName(sorted(names.alternatives, key=str)), critical=False
        )
    return KeyPair(builder.sign(signing_key, hashes.SHA256()), key)
