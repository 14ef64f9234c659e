"""What mysql_server_info returns for a healthy cluster, with the changes that a test makes to it."""

from plugins.module_utils.mysql.group import Group
from rolecall_tools.model_check.stores.mysql import observation
from rolecall_tools.model_check.stores.mysql.traffic import healthy_cluster

DATA = "u1:1-10"  # the instance K has the UUID u(K + 1)
FENCED = {"receiving": "off", "acknowledges": False}
CONNECTING = {"receiving": "connecting", "receive_errno": 2003, "lag": None}


def pod(number):
    return f"demo-mysql-{number}-0"


class Servers:
    def __init__(self, size=3):
        state = healthy_cluster(size)
        self._members = observation.members(state)
        self.nodes = [observation.answered(state, member) | {"executed": DATA} for member in self._members]
        self.record = observation.store_record(state)
        self.term = self.record["primary"]
        for number in range(1, size):
            self.link(number, received=DATA)

    def change(self, number, **facts):
        self.nodes[number] |= facts
        return self

    def link(self, number, **facts):
        return self.change(number, source=self.nodes[number]["source"] | facts)

    def silence(self, number, stopped=False, **facts):
        silent = {"reachable": False, "error": "no answer", "stopped": stopped, "login_refused": False, "busy": None}
        self.nodes[number] = self._members[number] | silent | {"ready": False} | facts
        if self.nodes[0]["reachable"]:
            replicas = {uuid: name for uuid, name in self.nodes[0]["replicas"].items() if name != pod(number)}
            self.change(0, replicas=replicas, ack_clients=len(replicas))
        return self

    def without_primary(self, link=FENCED, **facts):
        self.silence(0, **facts)
        for number in range(1, len(self.nodes)):
            self.link(number, **link)
        return self

    def restart_primary(self, **facts):
        return self.change(0, read_only=True, super_read_only=True, acks=0, **facts)

    @property
    def group(self):
        return Group(self.nodes, self.record)
