#!/usr/bin/env bash
# What `make demo` runs. Every step is a command that you can type yourself.
set -euo pipefail
cd "$(dirname "$0")/.."

say() { printf '\n==> %s\n' "$*"; }

stop="${ROLECALL_SANDBOX:+ROLECALL_SANDBOX=$ROLECALL_SANDBOX }.venv/bin/rolecall sandbox down"
trap 'test $? = 0 || printf "\nThe demo did not finish. To stop what it started:\n  %s\n" "$stop" >&2' EXIT
trap 'exit 130' INT

say "Starting a three-node Kubernetes"
rolecall sandbox up
eval "$(rolecall sandbox env)"
logs=$(dirname "$KUBECONFIG")/logs

say "Starting the operator"
rolecall install
# It outlives this script, and ends with the sandbox. The lock keeps a second demo from starting a second operator.
touch "$logs/operator.log"
seen=$(wc -c <"$logs/operator.log")
mkdir -p "$logs/tmp"
TMPDIR=$logs/tmp setsid flock --nonblock --no-fork "$logs/operator.lock" rolecall sandbox exec -- rolecall run \
  </dev/null >>"$logs/operator.log" 2>&1 &
operator=$!
until tail --bytes=+$((seen + 1)) "$logs/operator.log" | grep Watching >/dev/null; do
  if ! kill -0 $operator 2>/dev/null; then
    flock --nonblock "$logs/operator.lock" true || break # the last demo's operator is still there
    tail --bytes=+$((seen + 1)) "$logs/operator.log" >&2
    exit 1
  fi
  sleep 0.2
done

# Shows the operator's log for as long as a command waits.
follow() {
  local from=$(($(wc -c <"$logs/operator.log") + 1))
  "$@" >/dev/null &
  local waiting=$!
  tail --bytes=+$from --follow --pid=$waiting --sleep-interval=0.2 "$logs/operator.log"
  wait $waiting || { echo "That did not happen in time. See: rolecall status" >&2; exit 1; }
  echo
}
ready() { kubectl wait --for=condition=Ready --timeout=10m "$@"; }

say "Applying an App, a RedisCluster and an EtcdCluster"
kubectl apply -f deploy/samples/app.yaml -f deploy/samples/rediscluster.yaml -f deploy/samples/etcdcluster.yaml
follow ready app/web rediscluster/cache etcdcluster/store
kubectl get rolecall

# The password goes in through standard input, since command lines are public.
redis() {
  local pod=$1
  shift
  kubectl get secret cache-auth -o go-template='{{.data.password | base64decode}}' |
    kubectl exec -i "$pod" -- sh -c 'REDISCLI_AUTH=$(cat) redis-cli -c "$@"' sh "$@"
}
say "Writing a key through one Redis pod, and reading it through another"
greeting="hello at $(date +%T)"
echo "SET greeting \"$greeting\": $(redis cache-shard-0-0 set greeting "$greeting")"
answer=$(redis cache-shard-2-1 get greeting)
echo "GET greeting: $answer"
test "$answer" = "$greeting"

store() { kubectl get etcdcluster/store -o jsonpath="$1"; }
say "Writing a key to etcd, and taking a backup"
leader=$(store '{.status.leader}')
kubectl exec "$leader" -- etcdctl put greeting "$greeting"
kubectl apply -f deploy/samples/etcdbackup.yaml
follow ready etcdbackup/by-hand
kubectl get etcdbackups

say "Destroying the etcd leader, $leader, with its volume"
kubectl delete --wait=false "pvc/data-$leader" "pod/$leader"
healed() {
  for _ in $(seq 600); do
    [[ " $(store '{.status.members[*].name}') " = *" $leader "* ]] || { ready etcdcluster/store; return; }
    sleep 1
  done
  false
}
follow healed
rolecall status etcdcluster/store

newcomer=$(store '{.status.members[-1].name}')
say "Reading the key from its replacement, $newcomer"
answer=$(kubectl exec "$newcomer" -- etcdctl get greeting --print-value-only --consistency=s)
echo "$answer"
test "$answer" = "$greeting"

say "It is all still running"
cat <<TEXT
Look around:
  source .venv/bin/activate && eval "\$(rolecall sandbox env)"   # points this shell's kubectl at the sandbox
  kubectl get rolecall,pods -o wide
  rolecall status rediscluster/cache
  rolecall logs etcdcluster/store --changed
  kubectl scale app web --replicas=3
  tail -f $logs/operator.log
An edit under roles/ applies at the next run.

Stop it and delete its data:
  $stop
TEXT
