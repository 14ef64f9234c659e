#!/bin/sh
# Ready means: the primary, or a replica that is in touch with it and has its copy on disk.
# The disruption budget counts on that, so that a drain waits until a replica could take over.
#
# Usage: ready.sh [TRIES]. A pod that was not ready is tried this often, half a second apart.
set -eu

read -r REDISCLI_AUTH < /run/rolecall/operator-password || true
export REDISCLI_AUTH
was_ready=/run/rolecall/was-ready

# Sets `problem`, which is empty if the pod is ready.
examine() {
    state=$(timeout 3 "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator info persistence replication) || state=
    case $state in
        *[!_]loading:1*) problem="loading its data" ;;
        *role:master*) problem= ;;
        *master_host:127.0.0.1*) problem="waiting for the operator to give it a role" ;;
        *master_link_status:down*) problem="not in touch with the primary" ;;
        *master_link_status:up*) problem= ;;
        *) problem="the server does not answer" ;;
    esac
    case $state in
        *aof_rewrite_in_progress:1*role:slave* | *aof_rewrite_scheduled:1*role:slave*)
            [ -e $was_ready ] || problem=${problem:-writing its copy to the volume}
            ;;
    esac
    [ ! -e /run/rolecall/resuming ] || problem="resuming as the primary"
}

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

if [ ! -e $was_ready ]; then
    touch /data/rolecall-joined || true  # for start.sh. A full volume is no reason to keep clients away.
    rm -f /data/rolecall-crashed
    : > $was_ready
fi
