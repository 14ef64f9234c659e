#!/bin/sh
# An eviction does not go through the operator. So a primary serves on here, until the operator has seen its pod
# terminate and has handed over to a replica. Without an operator, it stops after 15 s with all writes on its volume.

read -r REDISCLI_AUTH < /run/rolecall/operator-password
export REDISCLI_AUTH

deadline=$(($(date +%s) + 15))
while [ "$(date +%s)" -lt $deadline ]; do
    case $(timeout 2 "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator info replication) in
        *role:master*state=online*) sleep 0.2 ;;
        *) break ;;
    esac
done
