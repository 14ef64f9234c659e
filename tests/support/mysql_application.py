"""An application of a MySQLDatabase: the client `mysql` in a pod of its own, which knows only a connection Secret."""

import base64
import shlex
from dataclasses import dataclass

from tests.support.pods import admissible
from tests.support.store import AnyStore

_CLIENT = "mysql-application"


def run_sql(namespace, login, statements):
    """Returns the client's result. `login` is the data of a connection Secret. With a CA, the server is verified."""
    if not namespace.get(f"pod/{_CLIENT}"):
        container = {"name": "client", "image": "docker.io/library/mysql:8.4.2", "command": ["sleep", "7200"]}
        spec = {"containers": [container], "terminationGracePeriodSeconds": 0}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": _CLIENT}, "spec": spec}
        namespace.apply(admissible(pod) if namespace.cluster.strict else pod)
        namespace.kubectl("wait", "--for=condition=Ready", f"pod/{_CLIENT}", "--timeout=180s")
    command = ["mysql", "-N", "--connect-timeout=3", "-h", login["host"], "-P", login["port"], "-u", login["username"]]
    command += ["--ssl-mode=VERIFY_IDENTITY", "--ssl-ca=/dev/shm/ca.crt"] if "ca.crt" in login else []
    command += ["-e", statements, *([login["database"]] if "database" in login else [])]
    script = (
        f"printf %s {shlex.quote(login.get('ca.crt', ''))} > /dev/shm/ca.crt\n"
        f"MYSQL_PWD={shlex.quote(login['password'])} {shlex.join(command)}\n"
    )
    return namespace.kubectl("exec", "-i", _CLIENT, "-c", "client", "--", "bash", input=script, check=False)


@dataclass(frozen=True)
class Database(AnyStore):
    KIND = "MySQLDatabase"

    def create(self, **spec):
        self.apply(**{"cluster": "db"} | spec)
        self.wait_for(timeout=300)
        return self

    def login(self):
        return self.material(f"{self.name}-connection")

    def sql(self, statements, **login):
        """Returns the words of the output."""
        result = run_sql(self.namespace, self.login() | login, statements)
        assert result.returncode == 0, result.stderr
        return result.stdout.split()

    def refusal(self, statements="SELECT 1", **login):
        return run_sql(self.namespace, self.login() | login, statements).stderr

    def set_password(self, password):
        data = {"password": base64.b64encode(password.encode()).decode()}
        self.namespace.apply(
            {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": f"{self.name}-password"}, "data": data}
        )

    def delete(self, *flags):
        self.namespace.kubectl("delete", self.resource, "--timeout=100s", *flags)
