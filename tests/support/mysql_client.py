"""An application's view of a MySQLCluster. Runs inside the cluster's network; requests and answers are JSON."""

import contextlib
import json
import random
import ssl
import sys

import pymysql

from tests.support.writer import AnyWriter, serve

ACCOUNTS, OPENING_BALANCE = 20, 1000


def connect(host, password, ca=None, username="root", port=3306, timeout=10, **options):
    tls = {"ssl": ssl.create_default_context(cadata=ca)} if ca else {}
    timeouts = {"connect_timeout": 1, "read_timeout": timeout, "write_timeout": timeout}
    login = {"user": username, "password": password.encode()}
    return pymysql.connect(host=host, port=port, autocommit=True, **login, **timeouts, **tls, **options)


class Bank(AnyWriter):
    """Moves money between accounts, and enters each transfer in a ledger in the same transaction.

    It keeps its connection after an error reply, as pools do. So it depends on being disconnected.
    """

    FAILURES = (pymysql.MySQLError, OSError)

    def __init__(self, host, port, password, tls_ca=None, timeout=5):
        super().__init__(password)
        self._connect = lambda: connect(host, self.password, tls_ca, port=port, timeout=timeout)
        self._client = self._login = None
        self._has_tables = False
        self._wrong_totals = []

    def _write(self, key, value):
        cursor = self._cursor()
        if not self._has_tables:
            cursor.execute("CREATE DATABASE IF NOT EXISTS bank")
            cursor.execute("CREATE TABLE IF NOT EXISTS bank.accounts (id INT PRIMARY KEY, balance INT NOT NULL)")
            cursor.execute("CREATE TABLE IF NOT EXISTS bank.ledger (id VARCHAR(64) PRIMARY KEY, note VARBINARY(99))")
            accounts = [(number, OPENING_BALANCE) for number in range(ACCOUNTS)]
            cursor.executemany("INSERT IGNORE INTO bank.accounts VALUES (%s, %s)", accounts)
            self._has_tables = True
        chance = random.Random(key)
        amount, (one, other) = chance.randint(-50, 50), sorted(chance.sample(range(ACCOUNTS), 2))
        cursor.execute("BEGIN")
        if cursor.execute("INSERT IGNORE INTO bank.ledger VALUES (%s, %s)", (key, value)):
            cursor.execute("UPDATE bank.accounts SET balance = balance - %s WHERE id = %s", (amount, one))
            cursor.execute("UPDATE bank.accounts SET balance = balance + %s WHERE id = %s", (amount, other))
        cursor.execute("COMMIT")
        cursor.execute("SELECT SUM(balance) FROM bank.accounts")
        if (total := cursor.fetchone()[0]) != ACCOUNTS * OPENING_BALANCE:
            self._wrong_totals.append(f"the total was {total} after {key}")

    def _read(self, keys):
        cursor = self._cursor()
        cursor.execute("SELECT id, note FROM bank.ledger WHERE id IN %s", (keys,))
        found = dict(cursor.fetchall())
        return [found.get(key) for key in keys]

    def missing(self, keys):
        return super().missing(keys) + self._wrong_totals[:3]

    def _cursor(self):
        if self._client is None or not self._client.open or self._login != self.password:
            self._client, self._login = self._connect(), self.password
        return self._client.cursor()

    def _disconnect(self):
        with contextlib.suppress(AttributeError, *self.FAILURES):
            self._client.rollback()


def main():
    request = json.load(sys.stdin)
    statements = request.pop("statements")
    with connect(**request) as client, client.cursor() as cursor:
        for statement, *values in statements:
            cursor.execute(statement, values or None)
        json.dump(cursor.fetchall(), sys.stdout, default=str)


if __name__ == "__main__":
    main() if sys.argv[1:] == ["ask"] else serve(Bank)
