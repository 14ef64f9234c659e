#!/bin/sh
set -eu
engine=redis
[ ! -e /usr/local/bin/valkey-server ] || engine=valkey

# If the first argument is an option or a configuration file, pass it to the server.
case "${1:-}" in
  -* | *.conf) set -- "$engine-server" "$@" ;;
esac

# The official build turns protected mode off. Do the same, unless a configuration file is given: that must come first.
if [ "${1:-}" = "$engine-server" ]; then
  case "${2:---}" in
    -h | -v | --help | --version | --test-memory | --check-system) ;;
    --*) shift; set -- "$engine-server" --protected-mode no "$@" ;;
  esac
fi

# The official Redis 8 image loads every module in this folder. Here it is empty, unless a pod mounts something there.
if [ "${1:-}" = redis-server ]; then
  for module in /usr/local/lib/redis/modules/*.so; do
    [ ! -x "$module" ] || set -- "$@" --loadmodule "$module"
  done
fi

if [ "${1:-}" = "$engine-server" ] && [ "$(id -u)" -eq 0 ]; then
  chown -R "$engine" . || true
  exec setpriv --reuid "$engine" --regid "$engine" --clear-groups "$@"
fi
exec "$@"
