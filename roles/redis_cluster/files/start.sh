#!/bin/sh
# Lets a replica take over from a master that crashed, checks the volume, writes the configuration, and starts the server.
set -eu

. /etc/rolecall/config/starting.sh

shard=${POD_NAME%-*}
has_role='myself,slave|myself,master.*connected [0-9]'

ask() {
    host=$1
    shift
    REDISCLI_AUTH=$(cat $secrets/operator-password) \
        timeout 2 "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator -h "$host" "$@" 2> /dev/null | tr -d '\r'
}

field() { echo "$info" | sed -n "s/^$1://p"; }

# Asks the other pods of the shard. Sets `best` to the replica that has most of our writes, `modes` to the kinds of
# failover to try on it, and `silent` if a pod did not answer. Fails if another pod is the master already.
find_replica() {
    best='' best_offset=0 silent=''
    written=$(stat -c %Y /data/appendonlydir/* 2> /dev/null | sort -n | tail -n 1)
    for ordinal in $(seq 0 "$replicas"); do
        [ "$shard-$ordinal" != "$POD_NAME" ] || continue
        peer=$shard-$ordinal.${POD_NAME%-shard-*}-redis-nodes
        info=$(ask "$peer" info replication)
        [ -n "$(field role)" ] || { silent=yes; continue; }
        own=$(ask "$peer" cluster nodes | grep myself) || continue
        case $own in
            *myself,master*connected\ [0-9]*) return 1 ;;
            *"myself,slave $id "*) ;;
            *) continue ;;
        esac
        # A replica that lost touch before our last write, or has not been in touch since it started, has less than we.
        down=$(field master_link_down_since_seconds)
        quiet=${down:-$(field master_last_io_seconds_ago)}
        [ "$quiet" -ge 0 ] && [ $(($(date +%s) - quiet + 2)) -ge "${written:-0}" ] || continue
        if [ "$(field slave_repl_offset)" -gt $best_offset ]; then
            best=$peer best_offset=$(field slave_repl_offset) modes=force
            # The link is up if the process of a pod that was deleted by force still runs. That can hand over in order.
            [ -n "$down" ] || modes='planned force'
        fi
    done
}

# A master that is back before anyone missed it gives its replicas a copy of its files. After a power failure or damage
# those lack writes that a replica had confirmed. So the replica takes over first, and we come back as its replica.
hand_over() {
    # Not with a half-moved slot, which only we know of.
    id=$(sed -n '/\[/!s/^\([0-9a-f]\{40\}\) .* myself,master.*connected [0-9].*/\1/p' /data/nodes.conf)
    replicas=$(grep -c "slave[^ ]* $id " /data/nodes.conf) && [ -n "$id" ] || return 0
    # Long enough for the others to elect a replica that we cannot reach.
    deadline=$(($(date +%s) + 8))
    while :; do
        find_replica || return 0
        [ -n "$silent" ] && [ "$(date +%s)" -lt $deadline ] || break
        sleep 0.5
    done
    [ -n "$best" ] || return 0
    # Without a vote only if every pod has answered, so that none can have been elected out of sight.
    [ -n "$silent" ] || modes="$modes takeover"
    for mode in $modes; do
        [ "$(ask "$best" cluster failover ${mode#planned})" = OK ] || continue
        for _ in $(seq 10); do
            sleep 0.2
            if ask "$best" info replication | grep -q '^role:master'; then
                echo "$best has taken over: starting as its replica."
                return 0
            fi
        done
    done
}

[ ! -r /data/nodes.conf ] || hand_over || true

# Without nodes.conf, the server would start as another node.
set -- /data/appendonlydir/*.manifest
if [ -e "$1" ]; then
    [ -s /data/nodes.conf ] || refuse "nodes.conf is missing or empty, and there is data."
    check_append_only_file "$1"
elif [ -e /data/nodes.conf ]; then
    ! grep -qE "$has_role" /data/nodes.conf || refuse_files_without_manifest
    # With its identity but not its data, a master would erase its replicas. As a new node it leaves them to take over.
    echo "The data is gone: starting as a new node."
    mv /data/nodes.conf /data/nodes.conf.lost
fi

umask 077

# A replica dials its master's old address, and takes a copy from whoever answers there. So a node gives copies only
# to its own shard, and a blank one gives none until the operator has seen that this can erase nothing.
replicator=rolecall-replication-${shard##*-}
allow=
if grep -qsE "$has_role" /data/nodes.conf; then
    allow=' +psync +sync'
fi
sed "/^user $replicator /s/\$/$allow/" $secrets/users.acl > /run/rolecall/users.acl

{
    print_settings "$replicator"
    echo "cluster-announce-ip $POD_IP"
    while read -r pod hostname; do
        if [ "$pod" = "$POD_NAME" ]; then
            echo "cluster-announce-hostname $hostname"
            echo "cluster-preferred-endpoint-type hostname"
        fi
    done < /etc/rolecall/config/hostnames
} > "$config"
# The probe and the stop hook need the password that this server starts with, whatever becomes of the Secret.
cat $secrets/operator-password > /run/rolecall/operator-password

serve
