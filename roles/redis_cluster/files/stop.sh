#!/bin/sh
# An eviction does not go through the operator. So a master hands over to a replica here, before it is stopped.
set -u

read -r REDISCLI_AUTH < /run/rolecall/operator-password || true
export REDISCLI_AUTH
ask() { timeout 2 "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator "$@"; }
is_master() { ask info replication | grep -q '^role:master'; }

is_master || exit 0
for replica in $(ask info replication | sed -n 's/^slave[0-9]*:ip=\([^,]*\),.*state=online.*/\1/p'); do
    [ "$(ask -h "$replica" cluster failover)" = OK ] || continue
    for _ in $(seq 25); do
        # The pause lets clients that still come here be sent on.
        is_master || exec sleep 1
        sleep 0.2
    done
done
exit 0
