#!/bin/bash
# A server is ready once the operator has given it a role. So one that has just started serves nothing before the
# operator has compared its history with the primary's.
has_role() {
    [ "$(mysql --defaults-file=/var/run/mysqld/client.cnf --connect-timeout=2 --batch --skip-column-names --execute "
        SELECT NOT @@read_only
          OR EXISTS(SELECT 1 FROM performance_schema.replication_applier_status WHERE SERVICE_STATE = 'ON')")" = 1 ]
}

# The probe seldom runs, because it starts a process. So it waits for a server that is about to get its role.
until has_role; do
    ((SECONDS < 4)) || exit 1
    sleep 0.5
done
