# shellcheck shell=bash
# The settings of each kind of server. Needs nodes.sh.

RACKS=(a b c)
CONTROLLER_ID=1000

zookeeper_address() { echo "127.0.0.1:$(port_of zookeeper)/kafka"; }

zookeeper_properties() {
  cat <<END
dataDir=$NODES/zookeeper/data
clientPortAddress=127.0.0.1
clientPort=$(port_of zookeeper)
admin.enableServer=false
maxClientCnxns=0
tickTime=500
maxSessionTimeout=60000
forceSync=no
preAllocSize=1024
END
}

quorum_properties() {
  cat <<END
controller.quorum.voters=$CONTROLLER_ID@127.0.0.1:$(port_of controller)
controller.listener.names=CONTROLLER
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=6000
END
}

# The controller is a process of its own, so that stopping any broker leaves the quorum whole.
controller_properties() {
  cat <<END
process.roles=controller
node.id=$CONTROLLER_ID
listeners=CONTROLLER://127.0.0.1:$(port_of controller)
log.dirs=$NODES/controller/data
END
  quorum_properties
}

# broker_properties ID BROKER-COUNT
broker_properties() {
  local id=$1 replicas=$(($2 < 3 ? $2 : 3))
  cat <<END
broker.rack=${RACKS[(id - 1) % ${#RACKS[@]}]}
listeners=PLAINTEXT://127.0.0.1:$(port_of "$id")
log.dirs=$NODES/$id/data
num.network.threads=2
num.io.threads=4
log.cleaner.dedupe.buffer.size=4194304
group.initial.rebalance.delay.ms=0
offsets.topic.num.partitions=3
offsets.topic.replication.factor=$replicas
transaction.state.log.num.partitions=3
transaction.state.log.replication.factor=$replicas
transaction.state.log.min.isr=1
END
  if [[ $MODE == zookeeper ]]; then
    cat <<END
broker.id=$id
delete.topic.enable=true
zookeeper.connect=$(zookeeper_address)
zookeeper.session.timeout.ms=6000
zookeeper.connection.timeout.ms=60000
END
  else
    printf '%s\n' process.roles=broker "node.id=$id"
    quorum_properties
  fi
}
