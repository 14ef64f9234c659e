# accounts_sql FOLDER prints the statements that give a server the operator's accounts, with the passwords in FOLDER.
# Every server runs them each time it starts, and none replicates them. So any data folder can join a cluster.

account_sql() {
    local account="'rolecall_$2'@'${5:-%}'" login="IDENTIFIED WITH caching_sha2_password BY '$(<"$1/$2-password")'"
    echo "CREATE USER IF NOT EXISTS $account $login;"
    echo "ALTER USER $account $login PASSWORD EXPIRE NEVER PASSWORD HISTORY 0 PASSWORD REUSE INTERVAL 0 DAY ACCOUNT UNLOCK;"
    echo "GRANT $3 ON *.* TO $account $4;"
    # Its statements are kept out of the statistics, where they would hide the applications'.
    echo "INSERT INTO performance_schema.setup_actors VALUES ('%', 'rolecall_$2', '%', 'NO', 'NO');"
}

accounts_sql() {
    echo 'SET SESSION sql_log_bin = 0;'
    account_sql "$1" operator ALL 'WITH GRANT OPTION'
    account_sql "$1" replication 'REPLICATION SLAVE, BACKUP_ADMIN, SERVICE_CONNECTION_ADMIN' ''
    account_sql "$1" backup 'SELECT, SHOW VIEW, TRIGGER, EVENT, EXECUTE, SHOW_ROUTINE, LOCK TABLES, FLUSH_TABLES, PROCESS,
        BACKUP_ADMIN, REPLICATION_SLAVE_ADMIN, SERVICE_CONNECTION_ADMIN' ''
    # Whoever can scrape the exporter can make it log in to any host, so its password must work only inside the pod.
    account_sql "$1" exporter 'PROCESS, REPLICATION CLIENT' '' 127.0.0.1
    echo "GRANT SELECT ON performance_schema.* TO 'rolecall_exporter'@'127.0.0.1';"
    # A new data folder has a root without a password.
    echo "SET @drop = IF(EXISTS(SELECT 1 FROM mysql.user WHERE user = 'root' AND host = 'localhost' AND authentication_string = ''),
        'DROP USER root@localhost', 'DO 0');"
    echo 'PREPARE dropping FROM @drop;'
    echo 'EXECUTE dropping;'
    echo 'TRUNCATE performance_schema.events_statements_summary_by_digest;'
}
