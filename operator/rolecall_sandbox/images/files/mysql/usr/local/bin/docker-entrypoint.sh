#!/bin/bash
# Starts mysqld. An empty data folder is first set up from the MYSQL_* variables and /docker-entrypoint-initdb.d.
set -euo pipefail

[[ ${1:-} != -* ]] || set -- mysqld "$@"
[[ ${1:-} == mysqld && " $* " != *" --help "* && " $* " != *" --version "* && " $* " != *" -V "* ]] || exec "$@"

settings=$("$@" --verbose --help)
setting() { awk -v name="$1" '$1 == name && /^[^ ]/ { print $2 }' <<< "$settings"; }
datadir=$(setting datadir)
socket=$(setting socket)

if [[ $EUID == 0 ]]; then
  mkdir -p "$datadir"
  chown -R mysql "$datadir" "${socket%/*}"
  exec gosu mysql "$0" "$@"
fi
[[ ! -d $datadir/mysql ]] || exec "$@"

for name in MYSQL_{ROOT_PASSWORD,ROOT_HOST,DATABASE,USER,PASSWORD}; do
  file=${name}_FILE
  [[ -z ${!file:-} ]] || printf -v "$name" %s "$(< "${!file}")"
done
if [[ -n ${MYSQL_RANDOM_ROOT_PASSWORD:-} ]]; then
  MYSQL_ROOT_PASSWORD=$(openssl rand -hex 16)
  echo "GENERATED ROOT PASSWORD: $MYSQL_ROOT_PASSWORD"
elif [[ -z ${MYSQL_ROOT_PASSWORD:-}${MYSQL_ALLOW_EMPTY_PASSWORD:-} ]]; then
  echo "The data folder is empty. Set MYSQL_ROOT_PASSWORD, MYSQL_RANDOM_ROOT_PASSWORD or MYSQL_ALLOW_EMPTY_PASSWORD." >&2
  exit 1
fi

quoted() { printf "'%s'" "$(sed "s/[\\\\']/\\\\&/g" <<< "$1")"; }
sql() { mysql --socket="$socket" --user=root "$@"; }

"$@" --initialize-insecure
"$@" --daemonize --skip-networking --log-error=/tmp/setup.err
[[ -n ${MYSQL_INITDB_SKIP_TZINFO:-} ]] || mysql_tzinfo_to_sql /usr/share/zoneinfo 2> /dev/null | sql mysql

root="root@$(quoted "${MYSQL_ROOT_HOST:-%}")"
sql << SQL
SET sql_log_bin = 0;
CREATE USER IF NOT EXISTS $root;
GRANT ALL ON *.* TO $root WITH GRANT OPTION;
ALTER USER $root IDENTIFIED BY $(quoted "${MYSQL_ROOT_PASSWORD:-}");
ALTER USER root@localhost IDENTIFIED BY $(quoted "${MYSQL_ROOT_PASSWORD:-}");
SQL
export MYSQL_PWD=${MYSQL_ROOT_PASSWORD:-}

[[ -z ${MYSQL_DATABASE:-} ]] || sql <<< "CREATE DATABASE IF NOT EXISTS \`$MYSQL_DATABASE\`"
if [[ -n ${MYSQL_USER:-} && -n ${MYSQL_PASSWORD:-} ]]; then
  sql <<< "CREATE USER $(quoted "$MYSQL_USER") IDENTIFIED BY $(quoted "$MYSQL_PASSWORD")"
  [[ -z ${MYSQL_DATABASE:-} ]] || sql <<< "GRANT ALL ON \`${MYSQL_DATABASE//_/\\_}\`.* TO $(quoted "$MYSQL_USER")"
fi

for file in /docker-entrypoint-initdb.d/*; do
  case $file in
    *.sh) source "$file" ;;
    *.sql) sql --database="${MYSQL_DATABASE:-}" < "$file" ;;
    *.sql.gz) gzip -dc "$file" | sql --database="${MYSQL_DATABASE:-}" ;;
    *.sql.bz2) bzip2 -dc "$file" | sql --database="${MYSQL_DATABASE:-}" ;;
    *.sql.xz) xz -dc "$file" | sql --database="${MYSQL_DATABASE:-}" ;;
    *.sql.zst) zstd -dc "$file" | sql --database="${MYSQL_DATABASE:-}" ;;
  esac
done

mysqladmin --socket="$socket" --user=root shutdown
unset MYSQL_PWD
exec "$@"
