#!/bin/sh
# Ready means: part of a working cluster, with its data loaded and, for a replica, in touch with its master.
# The disruption budget counts on the last, so that a drain waits until a replica could take over.
#
# Usage: ready.sh [TRIES]. A pod that was not ready is tried this often, half a second apart. So it becomes ready at
# once, although the probe seldom runs.
set -eu

read -r REDISCLI_AUTH < /run/rolecall/operator-password || true
export REDISCLI_AUTH
# The probe's own timeout ends only this shell. With a client left waiting, the kubelet would keep the pod ready.
ask() { timeout 3 "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator "$@"; }

# Sets `problem`, which is empty if the pod is ready.
examine() {
    state=$(printf 'CLUSTER INFO\nINFO persistence replication\n' | ask) || state=
    case $state in
        '') problem="the server does not answer" ;;
        *master_link_status:down*) problem="not in touch with its master" ;;
        *[!_]loading:1*) problem="loading its data" ;;
        *cluster_state:ok*) problem= ;;
        *) problem="not part of a working cluster" ;;
    esac
    # A pod on a new volume joins as a master without slots. Were it ready before it is attached, a drain could evict
    # the only pod that has the shard's data. The master of a new shard has no slots either, but it has replicas.
    case $state in
        *cluster_state:ok*role:master*connected_slaves:0*)
            if grep -qs true /etc/rolecall/config/has-replicas &&
                echo CLUSTER NODES | ask | awk '$3 ~ /myself/ && NF == 8 { empty = 1 } END { exit !empty }'; then
                problem="not attached to its shard yet"
            fi
            ;;
    esac
}

was_ready=/run/rolecall/was-ready
tries=${1:-1}
while examine && [ -n "$problem" ]; do
    tries=$((tries - 1))
    if [ -e $was_ready ] || [ $tries -le 0 ]; then
        rm -f $was_ready
        echo "$problem"
        exit 1
    fi
    sleep 0.5
done
: > $was_ready

# The file outlives a restart of the container, so the PID in it counts only if that process has it open.
fence=/run/rolecall/fence.pid
if ! { [ -s $fence ] && read -r pid < $fence && [ "/proc/$pid/fd/9" -ef $fence ]; }; then
    sh /etc/rolecall/config/fence.sh < /dev/null > /dev/null 2>&1 9>> $fence &
    echo $! > $fence
fi
