#!/bin/sh
# Ready means: part of a working cluster, with its data loaded and, for a replica, in touch with its master.
# The disruption budget counts on the last, so that a drain waits until a replica could take over.
set -eu

read -r REDISCLI_AUTH < /run/rolecall/operator-password || true
export REDISCLI_AUTH
state=$(printf 'CLUSTER INFO\nINFO persistence replication\n' | "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator)

case $state in
    *master_link_status:down*) echo "not in touch with its master" ;;
    *[!_]loading:1*) echo "loading its data" ;;
    *cluster_state:ok*) exit 0 ;;
    *) echo "not part of a working cluster" ;;
esac
exit 1
