"""An application's view of a Redis Cluster. Runs inside the cluster's network; request and answer are JSON."""

import json
import sys

from redis.cluster import RedisCluster


def main():
    request = json.load(sys.stdin)
    with RedisCluster(request["host"], 6379, password=request["password"], protocol=2, decode_responses=True) as client:
        if request["write"]:
            client.mset_nonatomic(request["write"])
        answer = {
            "values": client.mget_nonatomic(request["read"]),
            "views": [node.redis_connection.execute_command("CLUSTER", "NODES") for node in client.get_primaries()],
            "config": client.config_get("*"),
        }
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
