import datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID as Usage

from plugins.filter.certificate_problems import certificate_problems

NOW = datetime.datetime(2030, 1, 10, tzinfo=datetime.UTC)


class Certificate:
    def __init__(self, name, issuer=None, *, ca=False, days=(-5, 5), usages=None, key=None):
        self.key = key or ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name.from_rfc4514_string(f"CN={name}")
        issuer = issuer or self
        start, end = (NOW + datetime.timedelta(days=day) for day in days)
        builder = x509.CertificateBuilder(issuer.name, self.name, self.key.public_key(), 1, start, end)
        builder = builder.add_extension(x509.BasicConstraints(ca, None), critical=True)
        if usages:
            builder = builder.add_extension(x509.ExtendedKeyUsage(usages), critical=False)
        self.pem = builder.sign(issuer.key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()

    def key_pem(self, password=None):
        encryption = serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()
        form = serialization.PrivateFormat.TraditionalOpenSSL
        return self.key.private_bytes(serialization.Encoding.PEM, form, encryption).decode()


ROOT, SAME_NAME_ROOT = Certificate("root", ca=True), Certificate("root", ca=True)
OLD_ROOT = Certificate("root", ca=True, days=(-9, -1), key=ROOT.key)
INTERMEDIATE, OLD_INTERMEDIATE = (
    Certificate("middle", ROOT, ca=True),
    Certificate("middle", ROOT, ca=True, days=(-9, -1)),
)
LEAF, SELF_SIGNED = Certificate("leaf", ROOT), Certificate("alone")


def material(leaf, *chain, roots=(ROOT,)):
    return {
        "ca.crt": "".join(each.pem for each in roots),
        "tls.crt": "".join(each.pem for each in (leaf, *chain)),
        "tls.key": leaf.key_pem(),
    }


@pytest.mark.parametrize(
    ("given", "problems"),
    [
        (material(LEAF), []),
        (material(LEAF, roots=[SAME_NAME_ROOT, OLD_ROOT, ROOT]), []),
        (material(SELF_SIGNED, roots=[SELF_SIGNED]), []),
        (material(Certificate("rsa", ROOT, key=rsa.generate_private_key(65537, 2048))), []),
        (material(Certificate("leaf", INTERMEDIATE, usages=[Usage.SERVER_AUTH, Usage.CLIENT_AUTH]), INTERMEDIATE), []),
        ({"tls.key": None}, ["ca.crt is missing", "tls.crt is missing", "tls.key is missing"]),
        (material(LEAF) | {"ca.crt": "é"}, ["ca.crt is not a PEM certificate"]),
        (material(LEAF) | {"tls.crt": LEAF.key_pem()}, ["tls.crt is not a PEM certificate"]),
        (material(LEAF) | {"tls.key": LEAF.key_pem(b"word")}, ["tls.key is not an unencrypted PEM key"]),
        (material(LEAF) | {"tls.key": ROOT.key_pem()}, ["tls.key does not match tls.crt"]),
        (material(LEAF, ROOT, roots=[SAME_NAME_ROOT]), ["tls.crt is not signed by ca.crt"]),
        (material(Certificate("leaf", INTERMEDIATE)), ["tls.crt is not signed by ca.crt"]),
        (material(Certificate("child", LEAF), LEAF), ["tls.crt is not signed by ca.crt"]),
        (material(Certificate("leaf", ROOT, days=(-5, -1))), ["tls.crt expired at 2030-01-09T00:00:00Z"]),
        (material(Certificate("leaf", ROOT, days=(1, 5))), ["tls.crt is not valid before 2030-01-11T00:00:00Z"]),
        (material(LEAF, roots=[OLD_ROOT]), ["ca.crt has expired or is not valid yet"]),
        (
            material(Certificate("leaf", OLD_INTERMEDIATE), OLD_INTERMEDIATE),
            ["an intermediate in tls.crt has expired or is not valid yet"],
        ),
        (material(Certificate("leaf", ROOT, usages=[Usage.SERVER_AUTH])), ["tls.crt lacks client usage"]),
        (material(Certificate("leaf", ROOT, usages=[Usage.CLIENT_AUTH])), ["tls.crt lacks server usage"]),
    ],
)
def test_problems(given, problems):
    assert certificate_problems(given, NOW.timestamp()) == problems
