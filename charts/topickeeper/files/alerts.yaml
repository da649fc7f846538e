# Prometheus alert rules. The replicas of one daemon are those that share namespace and job.
groups:
  - name: topickeeper
    rules:
      - alert: TopickeeperDown
        expr: >-
          max by (namespace, job) (max_over_time(topickeeper_leader[6h]))
          unless max by (namespace, job) (topickeeper_leader)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of topickeeper answers scrapes.
          description: Drift is not being corrected. Check the pods or the unit, and their logs.
      - alert: TopickeeperNoLeader
        expr: max by (namespace, job) (topickeeper_leader + topickeeper_dry_run) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of topickeeper is the leader.
          description: Nothing is being applied. See election.error in /status.
      - alert: TopickeeperClusterUnreachable
        expr: max by (namespace, job) (topickeeper_cluster_healthy) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: topickeeper cannot read the Kafka cluster.
          description: See cluster.error in /status.
      - alert: TopickeeperSourceFailing
        expr: min by (namespace, job) (topickeeper_source_healthy) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: topickeeper cannot use the newest manifests.
          description: The last good revision stays in force. See revision.error in /status.
      - alert: TopickeeperOwnerSourceFailing
        expr: min by (namespace, job, owner) (topickeeper_owner_source_healthy) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The manifests of the owner {{ $labels.owner }} have errors.
          description: Its newest changes are not applied. See the owner's error in /status.
      - alert: TopickeeperOwnerRefusing
        expr: max by (namespace, job, owner) (topickeeper_owner_refused_resources) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A safety rule is holding back a change of the owner {{ $labels.owner }}.
          description: The status page names the rule and the manifest line.
      - alert: TopickeeperNotSucceeding
        expr: time() - max by (namespace, job) (topickeeper_last_success_timestamp_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: topickeeper has had no clean pass for 15 minutes.
          description: See the failing topics and the errors on the status page.
      - alert: TopickeeperConflict
        expr: max by (namespace, job) (topickeeper_conflicting_topics) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Something keeps undoing topickeeper's changes.
          description: Stop the other writer, change the manifest, or list the key in ignoreConfigs.
      - alert: TopickeeperRefusing
        expr: max by (namespace, job) (topickeeper_refused_topics) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A safety rule is holding back a change.
          description: The status page names the rule and the manifest line.
      - alert: TopickeeperLastingDrift
        expr: >-
          max by (namespace, job) (
            topickeeper_drifted_topics - topickeeper_paused_topics
            - topickeeper_delete_pending_topics - topickeeper_conflicting_topics
          ) > 0
          unless max by (namespace, job) (topickeeper_moving_partitions) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Topics have differed from their manifests for 30 minutes.
          description: The status page says why each one is not put right.
      - alert: TopickeeperMoveStalled
        expr: >-
          max by (namespace, job) (
            topickeeper_moving_partitions > 0 and changes(topickeeper_moving_partitions[1h]) == 0
          )
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: No moving partition has finished for two hours.
          description: Check the brokers, and that the throttle is above the rate of writes.

  # Each replica checks the cluster by itself, and one that sees a problem is enough. The join is by
  # instance because a replica that has not read the cluster yet has no id.
  - name: topickeeper-kafka-health
    rules:
      - alert: TopickeeperBrokerDown
        expr: >-
          max by (namespace, job, name, id, broker) (
            (topickeeper_broker_up == 0 and topickeeper_broker_replicas > 0)
            * on (namespace, job, instance) group_left (name, id) topickeeper_cluster_info
          )
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            Broker {{ $labels.broker }} of Kafka cluster {{ or $labels.name $labels.id }} is down.
          description: >-
            Start it. Run `topickeeper check` to see what is affected. If it is lost, run
            `topickeeper apply --drain {{ $labels.broker }} --allow internal-moves`.
      - alert: TopickeeperPartitionsOffline
        expr: >-
          max by (namespace, job, name, id) (
            topickeeper_health_findings{check="offline"}
            * on (namespace, job, instance) group_left (name, id) topickeeper_cluster_info
          ) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Kafka cluster {{ or $labels.name $labels.id }} has partitions with no leader.
          description: Run `topickeeper check` to see the topics, and which brokers to start.
      - alert: TopickeeperBelowMinIsr
        expr: >-
          max by (namespace, job, name, id) (
            topickeeper_health_findings{check="under-min-isr"}
            * on (namespace, job, instance) group_left (name, id) topickeeper_cluster_info
          ) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Kafka cluster {{ or $labels.name $labels.id }} has partitions below min ISR.
          description: Writes with acks=all fail. Run `topickeeper check` to see the topics.
      - alert: TopickeeperUnderReplicated
        expr: >-
          max by (namespace, job, name, id) (
            topickeeper_health_findings{check="under-replicated"}
            * on (namespace, job, instance) group_left (name, id) topickeeper_cluster_info
          ) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            Kafka cluster {{ or $labels.name $labels.id }} has had under-replicated partitions for
            30 minutes.
          description: Run `topickeeper check`, and look for a broker that is down or slow.
      - alert: TopickeeperDiskFilling
        expr: >-
          max by (namespace, job, name, id, broker) (
            (
              topickeeper_broker_bytes / (topickeeper_broker_capacity_bytes > 0)
              > on (namespace, job, instance) group_left topickeeper_max_disk_use
            )
            * on (namespace, job, instance) group_left (name, id) topickeeper_cluster_info
          )
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            Broker {{ $labels.broker }} of Kafka cluster {{ or $labels.name $labels.id }} is past
            maxDiskUse.
          description: >-
            Its replicas fill {{ $value | humanizePercentage }} of its disk. Run
            `topickeeper brokers --largest 10` and `topickeeper plan --rebalance-by disk`.
      - alert: TopickeeperMoveLeftovers
        expr: >-
          max by (namespace, job, name, id, check) (
            topickeeper_health_findings{check=~"abandoned-move|stale-throttle"}
            * on (namespace, job, instance) group_left (name, id) topickeeper_cluster_info
          ) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            Kafka cluster {{ or $labels.name $labels.id }} has had the finding {{ $labels.check }}
            for 30 minutes.
          description: >-
            Run `topickeeper check` for the command that finishes the move or removes the throttle.
      - alert: TopickeeperHealthUnknown
        expr: >-
          max by (namespace, job, name, id) (
            (topickeeper_cluster_healthy == 1)
            * on (namespace, job, instance) group_left (name, id) topickeeper_cluster_info
          )
          unless on (namespace, job) topickeeper_kafka_healthy
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The health of Kafka cluster {{ or $labels.name $labels.id }} is unknown.
          description: >-
            No alert about its brokers or partitions can fire. See health.error in /status, and run
            `topickeeper check`.
