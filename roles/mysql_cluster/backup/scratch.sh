# Usage: scratch.sh VOLUME RUN_FOLDER [MYSQLD_OPTION...]
# Runs an empty server for a Job to load a dump into. rolecall_jobs/mysql/scratch.py uses the same file names.
volume=$1 run=$2
shift 2
trap 'kill -KILL $! 2> /dev/null; exit 0' TERM

server() {
  mysqld --no-defaults --datadir="$volume/loading" --tmpdir="$volume/tmp" --log-error="$run/error.log" \
    --character-set-server=utf8mb4 --skip-log-bin --performance-schema=OFF --innodb-doublewrite=OFF --secure-file-priv=NULL "$@" &
  wait $!
}

# The folder `data` appears only when a restore is complete, and is never touched.
if [ ! -e "$volume/data" ]; then
  rm -rf "$volume/loading" "$volume/tmp" "${run:?}"/*
  mkdir "$volume/tmp"
  { echo 'USE mysql;'; mysql_tzinfo_to_sql /usr/share/zoneinfo 2> /dev/null; } > "$volume/tmp/time-zones.sql"
  server --initialize-insecure --init-file="$volume/tmp/time-zones.sql" "$@" &&
    server --skip-networking --mysqlx=OFF --socket="$run/mysqld.sock" --pid-file="$run/mysqld.pid" --auto-generate-certs=OFF \
      --gtid-mode=ON --enforce-gtid-consistency=ON --event-scheduler=DISABLED --max-allowed-packet=1G \
      --loose-mysql-native-password=ON "$@"
  status=$?
  rm -rf "$volume/tmp"
  echo "$status" > "$run/exit-status"
fi

# If this ended, Kubernetes would start it again.
sleep infinity &
wait
