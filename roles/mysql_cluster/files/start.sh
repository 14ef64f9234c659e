#!/bin/bash
# The container's first process. It runs mysqld as its child, because mysqld must not always get Kubernetes' SIGTERM.
set -euo pipefail
config=/etc/rolecall/config secrets=/etc/rolecall/secrets run=/var/run/mysqld data=/var/lib/mysql/data
. $config/accounts.sh

sql() {
    timeout 8 mysql --defaults-file=$run/client.cnf --batch --skip-column-names --execute "$1"
}

# The folder gets its name last, so a start that is interrupted leaves nothing that looks like data.
initialize() {
    rm -rf $data.new
    if command -v mysql_tzinfo_to_sql >/dev/null && [ -d /usr/share/zoneinfo ]; then
        echo 'USE mysql;'
        mysql_tzinfo_to_sql /usr/share/zoneinfo 2>/dev/null
    fi >/tmp/time-zones.sql
    mysqld --defaults-file=$run/my.cnf --initialize-insecure --datadir=$data.new --init-file=/tmp/time-zones.sql \
        --skip-log-bin --gtid-mode=OFF --skip-super-read-only --skip-read-only --default-time-zone=SYSTEM
    rm /tmp/time-zones.sql
    mv $data.new $data
    sync
}

reload_certificates() {
    local loaded=$1
    while sleep 2; do
        local mounted=$(<$secrets/tls.crt)$(<$secrets/ca.crt)
        if [ "$mounted" != "$loaded" ] && sql 'ALTER INSTANCE RELOAD TLS'; then loaded=$mounted; fi
    done
}

is_primary_with_replicas() {
    [ "$(sql "SELECT NOT @@read_only AND VARIABLE_VALUE > 0 FROM performance_schema.global_status
              WHERE VARIABLE_NAME = 'Rpl_semi_sync_source_clients'")" = 1 ]
}

# When mysqld shuts down, it tells each client whose commit still waits for a replica that it has succeeded. So it may
# shut down only once it is read-only, which it cannot become while a commit waits.
stop() {
    if is_primary_with_replicas; then
        echo 'Waiting up to 15 s for the operator to hand over to a replica.'
        local deadline=$((SECONDS + 15))
        while ((SECONDS < deadline)) && is_primary_with_replicas; do sleep 0.2; done
        sleep 2  # for the replicas to fetch the last transactions
    fi
    if [ ! -S $run/mysqld.sock ] || sql 'SET lock_wait_timeout = 5; SET GLOBAL super_read_only = ON'; then
        kill -TERM $server
    else
        echo 'A write does not end. Killing the server, so that it acknowledges nothing that no replica has.'
        kill -KILL $server
    fi
    wait $server || true
    exit 0
}

trap 'exit 0' TERM
(umask 077; accounts_sql $secrets >$run/accounts.sql)
(umask 077; printf '%s\n' '[client]' user=rolecall_operator "password=$(<$secrets/operator-password)" "host=$POD_IP" \
    port=33062 default-character-set=utf8mb4 >$run/client.cnf)
printf '[mysqld]\n%s\n' "${SETTINGS:-}" | cat - $config/my.cnf >$run/my.cnf
[ -d $data ] || initialize
[ ! -f $secrets/tls.crt ] || reload_certificates "$(<$secrets/tls.crt)$(<$secrets/ca.crt)" &

# A replica skips the transactions that carry its own server ID, so it must differ from that of any outside source too.
server_id=$(($({ cat $data/auto.cnf 2>/dev/null; echo "$POD_NAME"; } | cksum | cut -d ' ' -f 1) | 1 << 31))
status=16
while [ $status = 16 ]; do  # with this status mysqld asks to be started again, as it does after a clone
    rm -f $run/mysqld.sock $run/mysqld.sock.lock
    MYSQLD_PARENT_PID=$$ mysqld --defaults-file=$run/my.cnf --init-file=$run/accounts.sql --server-id=$server_id \
        --admin-address="$POD_IP" --report-host="$POD_NAME.$CLUSTER" &
    server=$!
    trap stop TERM
    wait $server && status=0 || status=$?
done
exit $status
