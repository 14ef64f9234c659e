#!/bin/sh
# Holds back the writes of a master that is cut off. It runs beside the server, and ready.sh starts it.
#
# Such a master acknowledges writes until cluster-node-timeout has passed, and they are lost when its replica is elected.
# So its writes are paused as soon as both a replica and most masters are silent. A lost replica alone stops nothing,
# unlike with min-replicas-to-write, and each pause ends by itself.

ask() { timeout 3 "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator "$@"; }

# Whether it serves as a master, and no more than half of the masters, this one included, answer its pings in half a second.
is_cut_off() {
    printf 'CLUSTER INFO\nINFO server\nCLUSTER NODES\n' | ask | awk '
        /^cluster_state:ok/ { serves = 1 }
        /^server_time_usec:/ { now = substr($0, 18) / 1000 }
        $3 ~ /myself,master/ { is_master = 1 }
        $3 ~ /master/ && NF > 8 { masters++; if ($3 ~ /myself/ || $5 == 0 || now - $5 < 500) heard++ }
        END { exit !(serves && is_master && masters && 2 * heard <= masters) }'
}

# One client asks every second, over one connection. Nothing else runs until a replica lags.
"$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator -r 600 -i 1 info replication |
    while grep -qE 'lag=([2-9]|1[0-9])[^0-9]'; do
        while is_cut_off && ask client pause 1000 write > /dev/null; do
            sleep 0.3
        done
    done
sleep 0.5       # the server may be refusing connections
exec sh "$0"    # as it is in the ConfigMap now
