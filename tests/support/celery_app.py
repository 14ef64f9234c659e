"""A Celery application with the settings in docs/kinds/redis-replication.md. It reads the variable `uri`.

Run as a program, it sends a task every 50 ms until its input ends, and then prints the results.
"""

import json
import os
import select
import socket
import sys
import time

from celery import Celery

app = Celery("proof", broker=os.environ["uri"], backend=os.environ["uri"])  # noqa: SIM112 (the connection Secret's key)
app.conf.update(
    broker_transport_options={
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "socket_keepalive": True,
        "socket_keepalive_options": {socket.TCP_KEEPIDLE: 5, socket.TCP_KEEPINTVL: 1, socket.TCP_USER_TIMEOUT: 10_000},
    },
    redis_socket_connect_timeout=2,
    redis_socket_timeout=5,
    result_backend_always_retry=True,
    task_acks_late=True,
)
app.conf.broker_transport_options["visibility_timeout"] = (
    10  # A task that was in flight returns sooner than in an hour.
)


@app.task(name="square")
def square(number):
    return number * number


def main():
    sent, refused, deadline = [], 0, time.monotonic() + 900
    print("{}", flush=True)
    while time.monotonic() < deadline and not select.select([sys.stdin], [], [], 0.05)[0]:
        try:
            sent.append(square.apply_async((len(sent),), ignore_result=False).id)
        except Exception:  # Celery has given up, and tells the caller. It raises errors of many types for that.
            refused += 1
            time.sleep(0.5)
    missing, deadline = dict(enumerate(sent)), time.monotonic() + 150
    while missing and time.monotonic() < deadline:
        missing = {n: task for n, task in missing.items() if app.backend.get_task_meta(task)["result"] != n * n}
        time.sleep(1)
    print(json.dumps({"sent": len(sent), "refused": refused, "missing": list(missing)}))


if __name__ == "__main__":
    main()
