#!/bin/sh
# Lets the pod that the operator has last made the primary serve again after a restart, even if the operator is down.
# It decides nothing new: clients reach only the pod that the Service selects, and this one gives no copy.
#
# Usage: resume.sh blank|crashed|clean

started=$1
[ "$(cat /etc/rolecall/config/primary)" = "$POD_NAME" ] && [ "$started" != blank ] || exit 0

read -r REDISCLI_AUTH < /run/rolecall/operator-password
export REDISCLI_AUTH
ask() { timeout 2 "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator "$@" | tr -d '\r'; }
has() { printf '%s\n' "$1" | grep -q "^$2"; }

# Whether the test $1 passes for the answer of every other pod, which it finds in `theirs`.
for_each_peer() {
    for ordinal in $(seq 0 $(($(cat /etc/rolecall/config/pods) - 1))); do
        peer=${POD_NAME%-*}-$ordinal
        [ "$peer" != "$POD_NAME" ] || continue
        theirs=$(ask -h "$peer.${POD_NAME%-*}-nodes" info persistence replication keyspace)
        "$1" || return 1
    done
}

is_no_primary() { ! has "$theirs" role:master; }

has_no_more_data() {
    has "$theirs" role:slave && has "$theirs" loading:0 && has "$theirs" master_link_status:down || return 1
    has "$ours" 'db[0-9]' || ! has "$theirs" 'db[0-9]' || return 1
    # A replica that has kept running may have writes that a crash has cost us. A running operator decides within seconds.
    has "$theirs" 'master_port:1$' || { [ "$started" = clean ] && [ $(($(date +%s) - began)) -ge 10 ]; }
}

began=$(date +%s)
while sleep 0.5; do
    ours=$(ask info persistence replication keyspace)
    has "$ours" loading:0 || continue
    has "$ours" 'master_port:1$' || exit 0  # the operator has given it a role
    for_each_peer has_no_more_data && break
done

# The operator may promote another pod at this moment. Each side looks at the other again afterwards, and ready.sh
# keeps clients away until then.
: > /run/rolecall/resuming
if has "$(ask info replication)" 'master_port:1$' && ask replicaof no one > /dev/null; then
    if for_each_peer is_no_primary; then
        echo "Resuming as the primary."
    else
        ask replicaof 127.0.0.1 1 > /dev/null
    fi
fi
rm -f /run/rolecall/resuming
