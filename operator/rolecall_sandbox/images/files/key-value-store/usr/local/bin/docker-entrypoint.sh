#!/bin/sh
set -eu
engine=redis
[ ! -e /usr/local/bin/valkey-server ] || engine=valkey

# Options or a configuration file are meant for the server.
case "${1:-}" in
  -* | *.conf) set -- "$engine-server" "$@" ;;
esac

# The official build has protected mode off by default. A configuration file must come first, so it gets no such help.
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
