import datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID as Usage

from plugins.filter.certificate_problems import certificate_problems

NOW = datetime.datetime(2030, 1, 10, tzinfo=datetime.UTC)


class Made:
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


ROOT, NAMESAKE = Made("root", ca=True), Made("root", ca=True)
OLD_ROOT = Made("root", ca=True, days=(-9, -1), key=ROOT.key)
MIDDLE, OLD_MIDDLE = Made("middle", ROOT, ca=True), Made("middle", ROOT, ca=True, days=(-9, -1))
LEAF, ALONE = Made("leaf", ROOT), Made("alone")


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
        (material(LEAF, roots=[NAMESAKE, OLD_ROOT, ROOT]), []),
        (material(ALONE, roots=[ALONE]), []),
        (material(Made("rsa", ROOT, key=rsa.generate_private_key(65537, 2048))), []),
        (material(Made("leaf", MIDDLE, usages=[Usage.SERVER_AUTH, Usage.CLIENT_AUTH]), MIDDLE), []),
        ({"tls.key": None}, ["ca.crt is missing", "tls.crt is missing", "tls.key is missing"]),
        (material(LEAF) | {"ca.crt": "é"}, ["ca.crt is not a PEM certificate"]),
        (material(LEAF) | {"tls.crt": LEAF.key_pem()}, ["tls.crt is not a PEM certificate"]),
        (material(LEAF) | {"tls.key": LEAF.key_pem(b"word")}, ["tls.key is not an unencrypted PEM key"]),
        (material(LEAF) | {"tls.key": ROOT.key_pem()}, ["tls.key does not match tls.crt"]),
        (material(LEAF, ROOT, roots=[NAMESAKE]), ["tls.crt is not signed by ca.crt"]),
        (material(Made("leaf", MIDDLE)), ["tls.crt is not signed by ca.crt"]),
        (material(Made("child", LEAF), LEAF), ["tls.crt is not signed by ca.crt"]),
        (material(Made("leaf", ROOT, days=(-5, -1))), ["tls.crt expired at 2030-01-09T00:00:00Z"]),
        (material(Made("leaf", ROOT, days=(1, 5))), ["tls.crt is not valid before 2030-01-11T00:00:00Z"]),
        (material(LEAF, roots=[OLD_ROOT]), ["ca.crt has expired or is not valid yet"]),
        (
            material(Made("leaf", OLD_MIDDLE), OLD_MIDDLE),
            ["an intermediate in tls.crt has expired or is not valid yet"],
        ),
        (material(Made("leaf", ROOT, usages=[Usage.SERVER_AUTH])), ["tls.crt lacks client usage"]),
        (material(Made("leaf", ROOT, usages=[Usage.CLIENT_AUTH])), ["tls.crt lacks server usage"]),
    ],
)
def test_problems(given, problems):
    assert certificate_problems(given, NOW.timestamp()) == problems
