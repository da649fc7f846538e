# shellcheck shell=bash
# The server processes of one cluster. Needs common.sh and kafka.sh, and NODES and VERSION set.
# A node is a broker id, "zookeeper" or "controller"; $NODES/NODE holds all that it has.

START_SECONDS=180
STOP_SECONDS=90

port_of() { cat "$NODES/$1/port"; }

is_listening() { grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F:]+ 0A " /proc/net/tcp{,6}; }

# Ports stay below the ephemeral range, so no outgoing connection takes one while its node is down.
add_node() {
  local port
  while :; do
    port=$((10000 + SRANDOM % 22000))
    is_listening "$port" || grep -qsx "$port" "$NODES"/*/port || break
  done
  mkdir -p "$NODES/$1"
  echo "$port" >"$NODES/$1/port"
}

# Process ids are reused: ours is the one whose command line names this node's settings.
is_running() {
  [[ -f $NODES/$1/pid ]] &&
    grep -qszxF "$NODES/$1/server.properties" "/proc/$(<"$NODES/$1/pid")/cmdline"
}

is_ready() {
  if [[ $1 == zookeeper ]] && is_before "$VERSION" 3; then
    grep -q 'binding to port' "$NODES/$1/log"
  elif [[ $1 == zookeeper ]]; then
    # ZooKeeper listens before it serves. This is the last thing that it starts.
    grep -q 'ContainerManager - Using checkIntervalMs' "$NODES/$1/log"
  else
    grep -qE 'Kafka Server started|\[Kafka ?Server (id=)?[0-9]+\],? started' "$NODES/$1/log"
  fi
}

main_class() {
  if [[ $1 == zookeeper ]]; then
    echo org.apache.zookeeper.server.ZooKeeperServerMain
  else
    echo kafka.Kafka
  fi
}

launch_node() {
  local folder=$NODES/$1 classpath
  classpath=$(kafka_classpath "$VERSION")
  [[ ! -f $folder/log ]] || cat "$folder/log" >>"$folder/earlier.log"
  : >"$folder/log"
  nohup "${JAVA[@]}" -Dlog.level=INFO -Dorg.slf4j.simpleLogger.showDateTime=true \
    -Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS -cp "$classpath" \
    "$(main_class "$1")" "$folder/server.properties" </dev/null >>"$folder/log" 2>&1 &
  echo $! >"$folder/pid"
  # Until the exec, the process does not look like ours.
  until is_running "$1" || ! kill -0 $! 2>/dev/null; do sleep 0.02; done
}

await_node() {
  local log=$NODES/$1/log deadline=$((SECONDS + START_SECONDS))
  until is_ready "$1"; do
    if ((SECONDS < deadline)) && is_running "$1"; then
      sleep 0.1
    elif ((SECONDS < deadline)) && grep -q NodeExistsException "$log"; then
      launch_node "$1" # A killed broker stays registered until its ZooKeeper session ends.
    else
      tail -n 30 "$log" >&2
      die "node $1 did not start; see $log"
    fi
  done
}

# end_node NODE SIGNAL
end_node() {
  local deadline=$((SECONDS + STOP_SECONDS))
  if is_running "$1"; then
    kill -s "$2" "$(<"$NODES/$1/pid")"
  fi
  while is_running "$1"; do
    ((SECONDS < deadline)) || die "node $1 did not stop; see $NODES/$1/log"
    sleep 0.1
  done
  rm -f "$NODES/$1/pid"
}
