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
