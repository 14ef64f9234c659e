#!/bin/sh
# Adds what only the pod knows to the configuration, then starts the server.
set -eu

# A file in memory, because a password among the arguments would show in every process list.
config=/run/rolecall/redis.conf
umask 077
{
    cat /etc/rolecall/config/redis.conf
    echo "cluster-announce-ip $POD_IP"
    echo "masterauth \"$(cat /etc/rolecall/secrets/replication-password)\""
} > "$config"
# The probe needs the password that this server starts with, whatever becomes of the Secret.
cat /etc/rolecall/secrets/operator-password > /run/rolecall/operator-password

# The official entrypoint is what loads the modules that come with the image.
if command -v docker-entrypoint.sh > /dev/null; then
    exec docker-entrypoint.sh "$ENGINE-server" "$config"
fi
exec "$ENGINE-server" "$config"
