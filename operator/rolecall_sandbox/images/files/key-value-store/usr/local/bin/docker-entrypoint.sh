#!/bin/sh
set -eu
engine=redis
[ ! -e /usr/local/bin/valkey-server ] || engine=valkey

# Options or a configuration file are meant for the server.
case "${1:-}" in
  -* | *.conf) set -- "$engine-server" "$@" ;;
esac

if [ "${1:-}" = "$engine-server" ] && [ "$(id -u)" -eq 0 ]; then
  chown -R "$engine" . || true
  exec setpriv --reuid "$engine" --regid "$engine" --clear-groups "$@"
fi
exec "$@"
