"""The cluster's CA. Its key exists only in the supervisor's memory."""

import base64
import dataclasses
import datetime
import ipaddress
import json

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

NAME = "rolecall-sandbox"
LIFETIME = datetime.timedelta(days=3650)


@dataclasses.dataclass(frozen=True)
class KeyPair:
    certificate: str
    key: str


class CertificateAuthority:
    def __init__(self) -> None:
        self._key = ec.generate_private_key(ec.SECP256R1())
        signing_only = x509.KeyUsage(True, False, False, False, False, True, True, False, False)
        self.certificate = self._sign(_subject(NAME), self._key, [x509.BasicConstraints(True, 0), signing_only], [])

    def issue(self, user: str, group: str = "", hosts: tuple[str, ...] = ()) -> KeyPair:
        """Issues a client certificate. With `hosts`, it is also a server certificate for those names."""
        key = ec.generate_private_key(ec.SECP256R1())
        purposes = [ExtendedKeyUsageOID.CLIENT_AUTH]
        extensions: list[x509.ExtensionType] = []
        if hosts:
            purposes.append(ExtendedKeyUsageOID.SERVER_AUTH)
            names = [x509.IPAddress(ipaddress.ip_address(h)) if h[0].isdigit() else x509.DNSName(h) for h in hosts]
            extensions.append(x509.SubjectAlternativeName(names))
        extensions.append(x509.ExtendedKeyUsage(purposes))
        form = serialization.PrivateFormat.TraditionalOpenSSL
        text = key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()
        return KeyPair(self._sign(_subject(user, group), key, [], extensions), text)

    def kubeconfig(self, server: str, key_pair: KeyPair) -> str:
        def encode(text: str) -> str:
            return base64.b64encode(text.encode()).decode()

        cluster = {"server": server, "certificate-authority-data": encode(self.certificate)}
        user = {"client-certificate-data": encode(key_pair.certificate), "client-key-data": encode(key_pair.key)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": NAME,
            "clusters": [{"name": NAME, "cluster": cluster}],
            "users": [{"name": NAME, "user": user}],
            "contexts": [{"name": NAME, "context": {"cluster": NAME, "user": NAME}}],
        }
        return json.dumps(config, indent=2) + "\n"

    def _sign(
        self,
        subject: x509.Name,
        key: ec.EllipticCurvePrivateKey,
        critical: list[x509.ExtensionType],
        others: list[x509.ExtensionType],
    ) -> str:
        start = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=1)
        builder = (
            x509.CertificateBuilder()
            .issuer_name(_subject(NAME))
            .subject_name(subject)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(start)
            .not_valid_after(start + LIFETIME)
        )
        identifiers = [  # Python 3.13 refuses a certificate without them
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        ]
        for extension in (*critical, *others, *identifiers):
            builder = builder.add_extension(extension, critical=extension in critical)
        return builder.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


def _subject(user: str, group: str = "") -> x509.Name:
    parts = ((x509.NameOID.ORGANIZATION_NAME, group), (x509.NameOID.COMMON_NAME, user))
    return x509.Name([x509.NameAttribute(kind, value) for kind, value in parts if value])
