#!/usr/bin/env bash
# What `make demo` runs. Every step is a command that you can type yourself.
set -euo pipefail
cd "$(dirname "$0")/.."

# Only the milestones reach the terminal, on descriptor 3. The commands' own output is shown if one of them fails.
output=$(mktemp)
exec 3>&1 4>&2 >>"$output" 2>&1
milestone() {
  printf '[%3d s] %s\n' "$SECONDS" "$*" >&3
  : >"$output"
}

stop="${ROLECALL_SANDBOX:+ROLECALL_SANDBOX=$ROLECALL_SANDBOX }.venv/bin/rolecall sandbox down"
log=
finish() {
  if [ $? != 0 ]; then
    tail --lines=20 "$output"
    printf '\nThe demo did not finish.\n'
    [ -z "$log" ] || echo "The operator's log is in $log"
    echo "To stop what the demo started, run: $stop"
  fi >&4
  rm -f "$output"
}
trap finish EXIT
trap 'exit 130' INT

milestone "Starting a three-node Kubernetes. The first time, its downloads take a few minutes."
rolecall sandbox up
eval "$(rolecall sandbox env)"
logs=$(dirname "$KUBECONFIG")/logs

rolecall install
log=$logs/operator.log
touch "$log"
start=$(($(wc -c <"$log") + 1))
new_log_lines() { tail --bytes=+$start "$log"; }
mkdir -p "$logs/tmp"
# The operator outlives this script, and stops with the sandbox. The lock keeps a second demo from starting another.
TMPDIR=$logs/tmp setsid flock --nonblock --no-fork "$logs/operator.lock" rolecall sandbox exec -- rolecall run \
  </dev/null >>"$log" 2>&1 3>&- 4>&- &
operator=$!
until new_log_lines | grep Watching >/dev/null; do
  if ! kill -0 $operator 2>/dev/null; then
    flock --nonblock "$logs/operator.lock" true || break # an earlier demo's operator is still running
    new_log_lines
    exit 1
  fi
  sleep 0.2
done
milestone "The operator is running. Its log is in $log"

ready() { kubectl wait --for=condition=Ready --timeout=10m "$@"; }
expect() { [ "$1" = "$2" ] || { echo "Expected to read '$2', but got '$1'."; exit 1; }; }
greeting="hello at $(date +%T)"

kubectl apply -f deploy/samples/app.yaml -f deploy/samples/rediscluster.yaml -f deploy/samples/etcdcluster.yaml
ready app/web rediscluster/cache etcdcluster/store
milestone "Ready: a web App, a Redis Cluster of six pods, and an etcd cluster of three members."

# The password goes in through standard input, because other users can see a command line.
redis() {
  local pod=$1
  shift
  kubectl get secret cache-auth -o go-template='{{.data.password | base64decode}}' |
    kubectl exec -i "$pod" -- sh -c 'REDISCLI_AUTH=$(cat) redis-cli -c "$@"' sh "$@"
}
redis cache-shard-0-0 set greeting "$greeting"
expect "$(redis cache-shard-2-1 get greeting)" "$greeting"
milestone "Wrote a key through one Redis pod, and read it through another."

etcd_status() { kubectl get etcdcluster/store -o jsonpath="$1"; }
leader=$(etcd_status '{.status.leader}')
kubectl exec "$leader" -- etcdctl put greeting "$greeting"
kubectl apply -f deploy/samples/etcdbackup.yaml
ready etcdbackup/by-hand
milestone "Wrote a key to etcd, and took a backup."

kubectl delete --wait=false "pvc/data-$leader" "pod/$leader"
milestone "Deleted the etcd leader, $leader, and its volume."

deadline=$((SECONDS + 600))
while [[ " $(etcd_status '{.status.members[*].name}') " = *" $leader "* ]]; do
  [ $SECONDS -lt $deadline ] || { echo "$leader was not replaced within 10 minutes."; exit 1; }
  sleep 1
done
ready etcdcluster/store
replacement=$(etcd_status '{.status.members[-1].name}')
expect "$(kubectl exec "$replacement" -- etcdctl get greeting --print-value-only --consistency=s)" "$greeting"
milestone "etcd has healed: the new member $replacement has the key."

cat >&3 <<TEXT

It is all still running. Look around:
  source .venv/bin/activate && eval "\$(rolecall sandbox env)"   # points this shell's kubectl at the sandbox
  kubectl get rolecall,pods
  rolecall status rediscluster/cache
  rolecall logs etcdcluster/store --changed
  tail -f $log
An edit under roles/ applies at the next run.

Stop it and delete its data:
  $stop
TEXT
