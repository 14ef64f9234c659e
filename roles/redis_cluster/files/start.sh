#!/bin/sh
# Adds what only the pod knows to the configuration, then starts the server.
set -eu

# With its identity but not its data, a master would be back before anyone missed it, and erase its replicas.
# As a new node it leaves them to take over.
set -- /data/appendonlydir/*.manifest
if [ -e /data/nodes.conf ] && [ ! -e "$1" ]; then
    echo "The data is gone: starting as a new node."
    mv /data/nodes.conf /data/nodes.conf.lost
fi

secrets=/etc/rolecall/secrets
# A file in memory, because a password among the arguments would show in every process list.
config=/run/rolecall/redis.conf
umask 077

# A replica dials its master's old address, and takes a copy from whoever answers there. So a node gives copies only
# to its own shard, and a blank one gives none until the operator has seen that this can erase nothing.
shard=${POD_NAME%-*}
replicator=rolecall-replication-${shard##*-}
allow=
if grep -qsE 'myself,slave|myself,master.*connected [0-9]' /data/nodes.conf; then
    allow=' +psync +sync'
fi
sed "/^user $replicator /s/\$/$allow/" $secrets/users.acl > /run/rolecall/users.acl

{
    echo "maxmemory ${DEFAULT_MAXMEMORY:-0}"
    cat /etc/rolecall/config/redis.conf
    echo "cluster-announce-ip $POD_IP"
    echo "masteruser $replicator"
    echo "masterauth \"$(cat $secrets/replication-password)\""
    while read -r pod hostname; do
        if [ "$pod" = "$POD_NAME" ]; then
            echo "cluster-announce-hostname $hostname"
            echo "cluster-preferred-endpoint-type hostname"
        fi
    done < /etc/rolecall/config/hostnames
    if [ -e $secrets/tls-current ]; then
        files=$secrets/$(cat $secrets/tls-current)
        printf '%s\n' "tls-cert-file $files.crt" "tls-key-file $files.key" "tls-ca-cert-file $files-ca.crt"
    fi
} > "$config"
# The probe and the stop hook need the password that this server starts with, whatever becomes of the Secret.
cat $secrets/operator-password > /run/rolecall/operator-password

# The official entrypoint is what loads the modules that come with the image.
if command -v docker-entrypoint.sh > /dev/null; then
    exec docker-entrypoint.sh "$ENGINE-server" "$config"
fi
exec "$ENGINE-server" "$config"
