#!/bin/sh
# Checks the volume, writes the configuration, and starts the server as a replica of nothing that gives no copy.
# So a server that comes back takes no write, and erases no replica, until it is given a role.
set -eu

. /etc/rolecall/config/starting.sh

set -- /data/appendonlydir/*.manifest
if [ -e "$1" ]; then
    check_append_only_file "$1"
else
    refuse_files_without_manifest
    rm -f /data/rolecall-joined
fi

# ready.sh writes rolecall-joined once the volume has had the store's data, which may be no key at all. The server
# removes its PID file only at a clean stop, and rolecall-crashed remembers that over further restarts.
started=clean
if [ -e /data/server.pid ] || [ -e /data/rolecall-crashed ]; then
    started=crashed
    touch /data/rolecall-crashed || true
fi
[ -e /data/rolecall-joined ] || started=blank
written=$(stat -c %Y /data/appendonlydir/*.aof /data/appendonlydir/*.rdb 2> /dev/null | sort -n | tail -n 1)

umask 077
rm -f /run/rolecall/was-ready /run/rolecall/resuming
{
    cat $secrets/users.acl
    echo "user rolecall-start off ~$started:${written:-0}"  # the operator can read users, and no files
} > /run/rolecall/users.acl
{
    print_settings "$(sed -n 's/^user \(rolecall-replication[^ ]*\) .*/\1/p' $secrets/users.acl)"
    echo "replica-announce-ip $POD_IP"
    echo "replicaof 127.0.0.1 1"
} > $config
# The other scripts need the password that this server starts with, whatever becomes of the Secret.
cat $secrets/operator-password > /run/rolecall/operator-password

(
    sh /etc/rolecall/config/resume.sh $started || true
    exec sh /etc/rolecall/config/fence.sh
) < /dev/null 2> /dev/null &
serve
