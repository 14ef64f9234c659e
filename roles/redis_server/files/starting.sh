#!/bin/sh
# The parts of start.sh that both kinds have.

secrets=/etc/rolecall/secrets
# A file in memory, because a password among the arguments would show in every process list.
config=/run/rolecall/redis.conf

refuse() {
    echo "$1"
    exit 1
}

# The server would start in spite of this damage, with part of its data. The operator knows these messages, and gives
# the pod a new volume if another has the data.
check_append_only_file() {
    for base in /data/appendonlydir/*.base.rdb; do
        [ -s "$base" ] || [ ! -e "$base" ] || refuse "The append-only file is incomplete: $base is empty."
        [ ! -e "$base" ] || grep -q ' type b' "$1" || refuse "The append-only file is incomplete: its manifest names no base file."
    done
    for increment in /data/appendonlydir/*.incr.aof; do
        [ ! -s "$increment" ] || grep -q ' type i' "$1" || refuse "The append-only file is incomplete: its manifest names no incremental file."
    done
}

refuse_files_without_manifest() {
    if [ -e /data/appendonlydir ] && [ "$(ls -A /data/appendonlydir 2>&1)" ]; then
        [ -r /data/appendonlydir ] || refuse "Can't read the append-only directory: Permission denied"
        refuse "The append-only file is incomplete: its manifest is missing."
    fi
}

# Prints the settings of a server that replicates as the user $1.
print_settings() {
    echo "maxmemory ${DEFAULT_MAXMEMORY:-0}"
    cat /etc/rolecall/config/redis.conf
    echo "masteruser $1"
    echo "masterauth \"$(cat $secrets/replication-password)\""
    if [ -e $secrets/tls-current ]; then
        files=$secrets/$(cat $secrets/tls-current)
        printf '%s\n' "tls-cert-file $files.crt" "tls-key-file $files.key" "tls-ca-cert-file $files-ca.crt"
    fi
}

serve() {
    # The official entrypoint is what loads the modules that come with the image.
    if command -v docker-entrypoint.sh > /dev/null; then
        exec docker-entrypoint.sh "$ENGINE-server" $config
    fi
    exec "$ENGINE-server" $config
}
