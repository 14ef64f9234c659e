#!/bin/sh
# An eviction does not go through the operator. So a master hands over to a replica here, before it is stopped.
set -u

read -r REDISCLI_AUTH < /run/rolecall/operator-password || true
export REDISCLI_AUTH
ask() { timeout 2 "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator "$@"; }
is_master() { ask info replication | grep -q '^role:master'; }

# One connection of the operator's user is ours. Another may be moving slots.
is_quiet() {
    [ "$(ask client list | grep -c ' user=rolecall-operator ')" -le 1 ] && ! ask cluster nodes | grep -q 'myself.*\['
}

is_master || exit 0
# A replica does not know which slots are half moved, and would serve them as if the moved keys did not exist.
deadline=$(($(date +%s) + 15))
until is_quiet || [ "$(date +%s)" -ge $deadline ]; do sleep 0.1; done
for replica in $(ask info replication | sed -n 's/^slave[0-9]*:ip=\([^,]*\),.*state=online.*/\1/p'); do
    [ "$(ask -h "$replica" cluster failover)" = OK ] || continue
    for _ in $(seq 25); do
        # The pause lets clients that still come here be sent on.
        is_master || exec sleep 1
        sleep 0.2
    done
done
exit 0
