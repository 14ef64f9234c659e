"""An application's view of a Redis Cluster. Runs inside the cluster's network; request and answer are JSON."""

import json
import sys

from redis.cluster import RedisCluster


def main():
    request = json.load(sys.stdin)
    options = {
        "username": request["username"],
        "password": request["password"],
        "protocol": 2,
        "decode_responses": True,
    }
    if request["ca"]:
        options |= {"ssl": True, "ssl_ca_data": request["ca"], "ssl_check_hostname": True}
    with RedisCluster(request["host"], 6379, **options) as client:
        if request["write"]:
            client.mset_nonatomic(request["write"])
        nodes = client.get_nodes()
        answer = {
            "values": client.mget_nonatomic(request["read"]),
            "hosts": sorted(node.host for node in nodes),
            "views": [client.get_redis_connection(node).execute_command("CLUSTER", "NODES") for node in nodes],
            "config": client.config_get("*"),
        }
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
