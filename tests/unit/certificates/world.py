"""Simulated Secrets and a simulated clock for testing the certificate planner."""

import base64
import uuid

from plugins.filter.certificate_plan import certificate_plan

START = 1_800_000_000
LEAVES = [
    {"secret": "server", "common_name": "db", "dns_names": ["db", "*.db"], "ip_addresses": ["10.0.0.1", "::1"]},
    {"secret": "client"},
]


class World:
    def __init__(self, **variables):
        self.now = START
        self.secrets = {}
        self.variables = {
            "namespace": "shop",
            "authority": "ca",
            "leaves": LEAVES,
            "labels": {"app": "db"},
            "duration": "2160h",
            "authority_duration": "87600h",
            "overlap": "24h",
            "retain": True,
        } | variables

    def plan(self):
        return certificate_plan(list(self.secrets.values()), self.variables, self.now)

    def run(self, killed_after=None):
        plan = self.plan()
        for secret in plan["writes"][:killed_after]:
            self.secrets[secret["metadata"]["name"]] = secret | {"metadata": {"uid": uuid.uuid4()} | secret["metadata"]}
        return plan

    def material(self, name):
        return {key: base64.b64decode(value).decode("latin-1") for key, value in self.secrets[name]["data"].items()}

    def leaves(self):
        return [self.material(leaf["secret"]) for leaf in self.variables["leaves"]]

    def damage(self, name, key, content=b"\xffscribble"):
        self.secrets[name]["data"][key] = base64.b64encode(content).decode()
