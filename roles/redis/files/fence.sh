#!/bin/sh
# Pauses the writes of a primary that may have been replaced. It runs beside the server, and start.sh starts it.
#
# A primary takes writes while all its replicas acknowledge them, or while the operator reaches it. So a lost replica
# stops nothing, unlike with min-replicas-to-write, and neither does a stopped operator. The pause ends by itself if
# this script dies.

read -r REDISCLI_AUTH < /run/rolecall/operator-password
export REDISCLI_AUTH
ask() { timeout 1 "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator "$@" | tr -d '\r'; }
has() { printf '%s\n' "$1" | grep -qE "^$2"; }

# Sets `now`, in hundredths of a second.
clock() {
    read -r now _ < /proc/uptime
    now=${now%.*}${now#*.}
}

# Sets `ours`, and succeeds if the operator has reached this server since the last call. It shows that with ACL DRYRUN.
is_reached() {
    ours=$(ask info replication commandstats)
    has "$ours" role: || { ours=''; return 1; }
    before=$calls
    calls=calls$(printf '%s\n' "$ours" | sed -n 's/^cmdstat_acl|dryrun:calls\(=[0-9]*\).*/\1/p')
    [ -n "$before" ] && [ "$before" != "$calls" ]
}

# Only the API server itself completes the handshake, and then refuses the request. It gets no password.
reaches_kubernetes() {
    env -u REDISCLI_AUTH timeout 1 "$ENGINE-cli" --tls --insecure \
        -h "$KUBERNETES_SERVICE_HOST" -p "$KUBERNETES_SERVICE_PORT" ping 2>&1 | grep -q 'Protocol error'
}

# Asks the last known replicas. Sets `silent` if one does not answer, and `replaced` if one has another primary or is one.
ask_replicas() {
    silent='' replaced=''
    for ip in $known; do
        theirs=$(ask -h "$ip" info replication)
        if ! has "$theirs" role:; then
            silent=yes
        elif ! has "$theirs" "master_host:($POD_IP|127.0.0.1)$"; then
            replaced=yes
        fi
    done
}

# A server that wakes up runs the commands of all its open connections, and only then sends the replies. So if these
# wait on one, it acknowledges no write that its successor lacks.
shut_clients_out() {
    printf 'CLIENT PAUSE 2000 WRITE\r\nCLIENT KILL TYPE normal\r\n' >&3
}

pause_writes() {
    echo "Pausing writes: $1."
    calls='' pauser='' connected_since=''
    while :; do
        if [ -z "$pauser" ] || ! kill -0 "$pauser"; then
            "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator -r 200 -i 0.3 client pause 1000 write > /dev/null &
            pauser=$!
        fi
        is_reached || has "$ours" role:slave && break
        [ -n "$ours" ] || { sleep 0.2; continue; }
        ask_replicas
        [ -n "$silent$replaced" ] || break
        # A running operator would have deleted this pod by now, and Kubernetes would have stopped it.
        clock
        if [ -z "$replaced" ] && reaches_kubernetes; then
            [ $((now - ${connected_since:=$now})) -lt 2000 ] || { ask client kill type replica > /dev/null; break; }
        else
            connected_since=''
        fi
        sleep 0.2
    done
    kill "$pauser"
    wait "$pauser"
    echo "Ending the pause."
}

watch_silent_replica() {
    calls='' deadline=$((now + 150))
    while :; do
        is_reached && deadline=$((now + 400))
        [ -z "$ours" ] || has "$ours" 'slave[0-9].*state=online.*lag=([2-9]|[1-9][0-9])' || return 0
        clock
        [ "$now" -lt $deadline ] || break
        sleep 0.2
    done
    [ -n "$ours" ] || shut_clients_out
    pause_writes "a replica and the operator are both silent"
}

# Reads one answer a second, and starts no process until something has happened.
watch() {
    known='' last='' heard=''
    while read -r line; do
        case $line in
            ended) return ;;
            tick)
                clock
                if [ -n "$known" ] && [ $((now - heard)) -gt 500 ]; then
                    shut_clients_out
                    pause_writes "the server has been silent for some seconds"
                    return
                fi
                printf 'PING\r\n' >&3  # or the setting `timeout` would close that connection
                ;;
            *BUSY*) clock && heard=$now ;;
            role:*) role=${line#role:} replicas='' lagging='' ;;
            slave[0-9]*state=online*)
                ip=${line#*ip=} lag=${line#*lag=}
                replicas="$replicas ${ip%%,*}"
                [ "${lag%%[!0-9]*}" -lt 2 ] || lagging=yes
                ;;
            repl_backlog_active:*)
                clock
                case $role in slave*) replicas='' known='' lagging='' ;; esac
                if [ -n "$known" ] && [ $((now - last)) -gt 500 ]; then
                    pause_writes "the server has not run for some seconds"
                    return
                elif [ ${#replicas} -lt ${#known} ] && ask_replicas && [ -n "$replaced" ]; then
                    pause_writes "a replica has left for another primary"
                    return
                elif [ -n "$lagging" ]; then
                    known=$replicas
                    watch_silent_replica
                    return
                fi
                clock
                known=$replicas last=$now heard=$now
                ;;
        esac
    done
}

rm -f /run/rolecall/standby
mkfifo /run/rolecall/standby
while :; do
    "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator --pipe < /run/rolecall/standby > /dev/null &
    standby=$!
    {
        { "$ENGINE-cli" ${CLI_OPTIONS:-} --user rolecall-operator -r -1 -i 1 info replication; echo ended; } &
        while sleep 1 && echo tick; do :; done
    } | watch 3> /run/rolecall/standby
    kill $standby
    wait $standby
done
