"""Local MySQL servers for tests of backups and restores, and the mysql and mysqldump programs to check them with."""

import contextlib
import functools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from rolecall_jobs.mysql.session import Session
from rolecall_sandbox.packages import cache
from rolecall_sandbox.packages.conda import Conda
from tests.support.cluster import ROOT
from tests.support.waiting import eventually

_SMALL = ["--user=root", "--innodb-buffer-pool-size=32M", "--innodb-redo-log-capacity=16M", "--innodb-use-native-aio=0"]
BACKUP_GRANTS = (
    "SELECT, SHOW VIEW, TRIGGER, EVENT, EXECUTE, SHOW_ROUTINE, LOCK TABLES, FLUSH_TABLES, PROCESS, BACKUP_ADMIN, "
    "REPLICATION_SLAVE_ADMIN, SERVICE_CONNECTION_ADMIN"
)
_ACCOUNTS = f"""SET sql_log_bin = 0;
DROP USER IF EXISTS root@localhost;
CREATE USER IF NOT EXISTS root, rolecall_backup;
GRANT ALL ON *.* TO root WITH GRANT OPTION;
GRANT {BACKUP_GRANTS} ON *.* TO rolecall_backup;
"""


@functools.cache
def programs(version="8.4.2"):
    packages = Conda((f"mysql-server=={version}", f"mysql-client=={version}"))
    return packages.unpack(cache.Cache(cache.default_folder(), print)) / "usr/local/bin"


class Server:
    def __init__(self, folder, port):
        self.folder, self.port, self.socket = folder, port, folder / "mysqld.sock"

    def sql(self, text, *options, user="root"):
        """Runs SQL with the mysql client, and returns what that prints."""
        return self.client("mysql", "--batch", "--skip-column-names", *options, user=user, input=text).decode().strip()

    def client(self, name, *arguments, user="root", input=b""):
        command = [programs() / name, "--no-defaults", f"--socket={self.socket}", f"--user={user}"]
        command += ["--default-character-set=utf8mb4", *arguments]
        ended = subprocess.run(command, input=input.encode() if isinstance(input, str) else input, capture_output=True)
        assert ended.returncode == 0, ended.stderr.decode(errors="replace")
        return ended.stdout

    def connect(self, user="rolecall_backup"):
        return Session(self.folder.name, unix_socket=str(self.socket), user=user, read_timeout=60)

    def clear(self):
        """Drops every database and account that a test has made."""
        system = "('mysql', 'sys', 'information_schema', 'performance_schema')"
        self.sql(
            self.sql(
                f"""SELECT CONCAT('ALTER DATABASE ', q, ' READ ONLY = 0; DROP DATABASE ', q, ';')
                    FROM (SELECT CONCAT('`', REPLACE(schema_name, '`', '``'), '`') q FROM information_schema.schemata
                          WHERE schema_name NOT IN {system}) names;
                    SELECT CONCAT('DROP USER ', QUOTE(user), '@', QUOTE(host), ';') FROM mysql.user
                    WHERE user NOT REGEXP '^(root$|mysql[.]|rolecall_)';""",
                "--raw",
            )
        )


@contextlib.contextmanager
def local_server(name, *options, data=None, version="8.4.2"):
    """A server on loopback with a binary log and GTIDs, on the folder `data` or else on a new one."""
    with tempfile.TemporaryDirectory() as parent, socket.socket() as probe:  # a socket's path must be short
        probe.bind(("127.0.0.1", 0))
        server = Server(Path(parent, name), probe.getsockname()[1])
        server.folder.mkdir()
        command = [
            programs(version) / "mysqld",
            "--no-defaults",
            f"--datadir={data or server.folder / 'data'}",
            *_SMALL,
        ]
        command += [f"--log-error={server.folder}/log", "--innodb-doublewrite=0", "--character-set-server=utf8mb4"]
        if not data:
            subprocess.run([*command, "--initialize-insecure", "--innodb-flush-method=nosync"], check=True)
        command += [f"--socket={server.socket}", f"--port={server.port}", "--bind-address=127.0.0.1", "--mysqlx=0"]
        command += [f"--server-id={server.port}", "--gtid-mode=ON", "--enforce-gtid-consistency=ON", *options]
        (server.folder / "accounts.sql").write_text(_ACCOUNTS)
        command += [f"--init-file={server.folder}/accounts.sql"]
        probe.close()
        process = subprocess.Popen(command)
        try:
            eventually(lambda: server.socket.exists() and server.sql("SELECT 1"))
            yield server
        finally:
            process.kill()
            process.wait()


@contextlib.contextmanager
def scratch_server(volume):
    """Runs the Jobs' own script on a volume. Yields the folder with its socket."""
    run = Path(tempfile.mkdtemp())
    command = ["bash", ROOT / "roles/mysql_cluster/backup/scratch.sh", volume, run, *_SMALL]
    process = subprocess.Popen(command, env={"PATH": f"{programs()}:{os.environ['PATH']}"})
    try:
        yield run
    finally:
        process.terminate()
        process.wait()
        shutil.rmtree(run)
