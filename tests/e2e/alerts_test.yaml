# For `promtool test rules`. Each trouble starts in the sixth minute.
rule_files: [../../charts/topickeeper/files/alerts.yaml]

tests:
  - name: TopickeeperDown
    interval: 1m
    input_series:
      - {series: 'topickeeper_leader{job="a"}', values: 1x5 stale}
    alert_rule_test:
      - {alertname: TopickeeperDown, eval_time: 9m, exp_alerts: []}
      - alertname: TopickeeperDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {job: a, severity: critical}
            exp_annotations:
              summary: No replica of topickeeper answers scrapes.
              description: Drift is not being corrected. Check the pods or the unit, and their logs.

  - name: TopickeeperNoLeader
    interval: 1m
    input_series:
      - {series: 'topickeeper_leader{job="a"}', values: 1x5 0x60}
      - {series: 'topickeeper_dry_run{job="a"}', values: 0x66}
    alert_rule_test:
      - {alertname: TopickeeperNoLeader, eval_time: 9m, exp_alerts: []}
      - alertname: TopickeeperNoLeader
        eval_time: 12m
        exp_alerts:
          - exp_labels: {job: a, severity: critical}
            exp_annotations:
              summary: No replica of topickeeper is the leader.
              description: Nothing is being applied. See election.error in /status.

  - name: TopickeeperClusterUnreachable
    interval: 1m
    input_series:
      - {series: 'topickeeper_cluster_healthy{job="a"}', values: 1x5 0x60}
    alert_rule_test:
      - {alertname: TopickeeperClusterUnreachable, eval_time: 14m, exp_alerts: []}
      - alertname: TopickeeperClusterUnreachable
        eval_time: 17m
        exp_alerts:
          - exp_labels: {job: a, severity: critical}
            exp_annotations:
              summary: topickeeper cannot read the Kafka cluster.
              description: See cluster.error in /status.

  - name: TopickeeperSourceFailing
    interval: 1m
    input_series:
      - {series: 'topickeeper_source_healthy{job="a"}', values: 1x5 0x60}
    alert_rule_test:
      - {alertname: TopickeeperSourceFailing, eval_time: 14m, exp_alerts: []}
      - alertname: TopickeeperSourceFailing
        eval_time: 17m
        exp_alerts:
          - exp_labels: {job: a, severity: warning}
            exp_annotations:
              summary: topickeeper cannot use the newest manifests.
              description: The last good revision stays in force. See revision.error in /status.

  - name: TopickeeperOwnerSourceFailing
    interval: 1m
    input_series:
      - series: 'topickeeper_owner_source_healthy{job="a", instance="1", owner="shop"}'
        values: 1x5 0x60
      - series: 'topickeeper_owner_source_healthy{job="a", instance="2", owner="shop"}'
        values: 1x5 0x60
      - series: 'topickeeper_owner_source_healthy{job="a", instance="1", owner="fraud"}'
        values: 1x66
    alert_rule_test:
      - {alertname: TopickeeperOwnerSourceFailing, eval_time: 14m, exp_alerts: []}
      - alertname: TopickeeperOwnerSourceFailing
        eval_time: 17m
        exp_alerts:
          - exp_labels: {job: a, owner: shop, severity: warning}
            exp_annotations:
              summary: The manifests of the owner shop have errors.
              description: Its newest changes are not applied. See the owner's error in /status.

  - name: TopickeeperOwnerRefusing
    interval: 1m
    input_series:
      - {series: 'topickeeper_owner_refused_resources{job="a", owner="shop"}', values: 0x5 2x60}
      - {series: 'topickeeper_owner_refused_resources{job="a", owner="fraud"}', values: 0x66}
    alert_rule_test:
      - {alertname: TopickeeperOwnerRefusing, eval_time: 19m, exp_alerts: []}
      - alertname: TopickeeperOwnerRefusing
        eval_time: 22m
        exp_alerts:
          - exp_labels: {job: a, owner: shop, severity: warning}
            exp_annotations:
              summary: A safety rule is holding back a change of the owner shop.
              description: The status page names the rule and the manifest line.

  - name: TopickeeperNotSucceeding
    interval: 1m
    input_series:
      - {series: 'topickeeper_last_success_timestamp_seconds{job="a"}', values: 0+60x5 300x60}
    alert_rule_test:
      - {alertname: TopickeeperNotSucceeding, eval_time: 24m, exp_alerts: []}
      - alertname: TopickeeperNotSucceeding
        eval_time: 27m
        exp_alerts:
          - exp_labels: {job: a, severity: warning}
            exp_annotations:
              summary: topickeeper has had no clean pass for 15 minutes.
              description: See the failing topics and the errors on the status page.

  - name: TopickeeperConflict
    interval: 1m
    input_series:
      - {series: 'topickeeper_conflicting_topics{job="a"}', values: 0x5 1x60}
    alert_rule_test:
      - {alertname: TopickeeperConflict, eval_time: 5m, exp_alerts: []}
      - alertname: TopickeeperConflict
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: a, severity: warning}
            exp_annotations:
              summary: Something keeps undoing topickeeper's changes.
              description: Stop the other writer, change the manifest, or list the key in ignoreConfigs.

  - name: TopickeeperRefusing
    interval: 1m
    input_series:
      - {series: 'topickeeper_refused_topics{job="a"}', values: 0x5 2x60}
    alert_rule_test:
      - {alertname: TopickeeperRefusing, eval_time: 19m, exp_alerts: []}
      - alertname: TopickeeperRefusing
        eval_time: 22m
        exp_alerts:
          - exp_labels: {job: a, severity: warning}
            exp_annotations:
              summary: A safety rule is holding back a change.
              description: The status page names the rule and the manifest line.

  - name: TopickeeperLastingDrift
    interval: 1m
    input_series:
      - {series: 'topickeeper_drifted_topics{job="a"}', values: 2x5 3x60}
      - {series: 'topickeeper_paused_topics{job="a"}', values: 1x66}
      - {series: 'topickeeper_delete_pending_topics{job="a"}', values: 1x66}
      - {series: 'topickeeper_conflicting_topics{job="a"}', values: 0x66}
      - {series: 'topickeeper_moving_partitions{job="a"}', values: 0x66}
    alert_rule_test:
      - {alertname: TopickeeperLastingDrift, eval_time: 34m, exp_alerts: []}
      - alertname: TopickeeperLastingDrift
        eval_time: 37m
        exp_alerts:
          - exp_labels: {job: a, severity: warning}
            exp_annotations:
              summary: Topics have differed from their manifests for 30 minutes.
              description: The status page says why each one is not put right.

  - name: TopickeeperMoveStalled
    interval: 1m
    input_series:
      - {series: 'topickeeper_moving_partitions{job="a"}', values: 0x5 4x200}
    alert_rule_test:
      - {alertname: TopickeeperMoveStalled, eval_time: 120m, exp_alerts: []}
      - alertname: TopickeeperMoveStalled
        eval_time: 130m
        exp_alerts:
          - exp_labels: {job: a, severity: warning}
            exp_annotations:
              summary: No moving partition has finished for two hours.
              description: Check the brokers, and that the throttle is above the rate of writes.

  - name: A standby, a dry run and a move that advances are no trouble
    interval: 1m
    input_series:
      - {series: 'topickeeper_leader{job="a", instance="1"}', values: 1x200}
      - {series: 'topickeeper_leader{job="a", instance="2"}', values: 0x200}
      - {series: 'topickeeper_leader{job="dry"}', values: 0x200}
      - {series: 'topickeeper_dry_run{job="a", instance="1"}', values: 0x200}
      - {series: 'topickeeper_dry_run{job="a", instance="2"}', values: 0x200}
      - {series: 'topickeeper_dry_run{job="dry"}', values: 1x200}
      - {series: 'topickeeper_drifted_topics{job="a"}', values: 1x200}
      - {series: 'topickeeper_paused_topics{job="a"}', values: 0x200}
      - {series: 'topickeeper_delete_pending_topics{job="a"}', values: 0x200}
      - {series: 'topickeeper_conflicting_topics{job="a"}', values: 0x200}
      - {series: 'topickeeper_moving_partitions{job="a"}', values: 300-1x200}
    alert_rule_test:
      - {alertname: TopickeeperNoLeader, eval_time: 3h, exp_alerts: []}
      - {alertname: TopickeeperLastingDrift, eval_time: 3h, exp_alerts: []}
      - {alertname: TopickeeperMoveStalled, eval_time: 3h, exp_alerts: []}

  - name: TopickeeperBrokerDown
    interval: 1m
    input_series:
      - series: 'topickeeper_cluster_info{job="a", instance="1", name="prod", id="x1"}'
        values: 1x66
      - series: 'topickeeper_cluster_info{job="a", instance="2", name="prod", id="x1"}'
        values: 1x66
      - {series: 'topickeeper_broker_up{job="a", instance="1", broker="3"}', values: 1x5 0x60}
      - {series: 'topickeeper_broker_up{job="a", instance="2", broker="3"}', values: 1x5 0x60}
      - {series: 'topickeeper_broker_replicas{job="a", instance="1", broker="3"}', values: 40x66}
      - {series: 'topickeeper_broker_replicas{job="a", instance="2", broker="3"}', values: 40x66}
      # A retired broker holds nothing.
      - {series: 'topickeeper_broker_up{job="a", instance="1", broker="4"}', values: 0x66}
      - {series: 'topickeeper_broker_replicas{job="a", instance="1", broker="4"}', values: 0x66}
    alert_rule_test:
      - {alertname: TopickeeperBrokerDown, eval_time: 10m, exp_alerts: []}
      - alertname: TopickeeperBrokerDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {job: a, name: prod, id: x1, broker: "3", severity: critical}
            exp_annotations:
              summary: Broker 3 of Kafka cluster prod is down.
              description: >-
                Start it. Run `topickeeper check` to see what is affected. If it is lost, run
                `topickeeper apply --drain 3 --allow internal-moves`.

  - name: TopickeeperPartitionsOffline, seen by one replica
    interval: 1m
    input_series:
      - series: 'topickeeper_cluster_info{job="a", instance="1", name="prod", id="x1"}'
        values: 1x66
      - series: 'topickeeper_cluster_info{job="a", instance="2", name="prod", id="x1"}'
        values: 1x66
      - series: 'topickeeper_health_findings{job="a", instance="1", check="offline", severity="error"}'
        values: 0x5 2x60
      - series: 'topickeeper_health_findings{job="a", instance="2", check="offline", severity="error"}'
        values: 0x66
    alert_rule_test:
      - {alertname: TopickeeperPartitionsOffline, eval_time: 6m, exp_alerts: []}
      - alertname: TopickeeperPartitionsOffline
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: a, name: prod, id: x1, severity: critical}
            exp_annotations:
              summary: Kafka cluster prod has partitions with no leader.
              description: Run `topickeeper check` to see the topics, and which brokers to start.

  - name: TopickeeperBelowMinIsr, with no cluster name and a replica that is starting
    interval: 1m
    input_series:
      - {series: 'topickeeper_cluster_info{job="a", instance="1", name="", id="x1"}', values: 1x66}
      - {series: 'topickeeper_cluster_info{job="a", instance="2", name="", id=""}', values: 1x66}
      - series: 'topickeeper_health_findings{job="a", instance="1", check="under-min-isr", severity="error"}'
        values: 0x5 2x60
    alert_rule_test:
      - {alertname: TopickeeperBelowMinIsr, eval_time: 7m, exp_alerts: []}
      - alertname: TopickeeperBelowMinIsr
        eval_time: 9m
        exp_alerts:
          - exp_labels: {job: a, id: x1, severity: critical}
            exp_annotations:
              summary: Kafka cluster x1 has partitions below min ISR.
              description: Writes with acks=all fail. Run `topickeeper check` to see the topics.

  - name: TopickeeperUnderReplicated
    interval: 1m
    input_series:
      - series: 'topickeeper_cluster_info{job="a", instance="1", name="prod", id="x1"}'
        values: 1x66
      - series: 'topickeeper_cluster_info{job="a", instance="2", name="prod", id="x1"}'
        values: 1x66
      - series: 'topickeeper_health_findings{job="a", instance="1", check="under-replicated", severity="warning"}'
        values: 0x5 2x60
      - series: 'topickeeper_health_findings{job="a", instance="2", check="under-replicated", severity="warning"}'
        values: 0x5 2x60
    alert_rule_test:
      - {alertname: TopickeeperUnderReplicated, eval_time: 35m, exp_alerts: []}
      - alertname: TopickeeperUnderReplicated
        eval_time: 37m
        exp_alerts:
          - exp_labels: {job: a, name: prod, id: x1, severity: warning}
            exp_annotations:
              summary: Kafka cluster prod has had under-replicated partitions for 30 minutes.
              description: Run `topickeeper check`, and look for a broker that is down or slow.

  - name: TopickeeperDiskFilling
    interval: 1m
    input_series:
      - series: 'topickeeper_cluster_info{job="a", instance="1", name="prod", id="x1"}'
        values: 1x66
      - series: 'topickeeper_cluster_info{job="a", instance="2", name="prod", id="x1"}'
        values: 1x66
      - {series: 'topickeeper_max_disk_use{job="a", instance="1"}', values: 0.85x66}
      - {series: 'topickeeper_max_disk_use{job="a", instance="2"}', values: 0.85x66}
      - series: 'topickeeper_broker_bytes{job="a", instance="1", broker="1"}'
        values: 850x5 900x60
      - series: 'topickeeper_broker_bytes{job="a", instance="2", broker="1"}'
        values: 850x5 900x60
      - series: 'topickeeper_broker_capacity_bytes{job="a", instance="1", broker="1"}'
        values: 1000x66
      - series: 'topickeeper_broker_capacity_bytes{job="a", instance="2", broker="1"}'
        values: 1000x66
      # A broker whose capacity is unknown.
      - {series: 'topickeeper_broker_bytes{job="a", instance="1", broker="2"}', values: 5000x66}
    alert_rule_test:
      - {alertname: TopickeeperDiskFilling, eval_time: 10m, exp_alerts: []}
      - alertname: TopickeeperDiskFilling
        eval_time: 12m
        exp_alerts:
          - exp_labels: {job: a, name: prod, id: x1, broker: "1", severity: critical}
            exp_annotations:
              summary: Broker 1 of Kafka cluster prod is past maxDiskUse.
              description: >-
                Its replicas fill 90% of its disk. Run `topickeeper brokers --largest 10` and
                `topickeeper plan --rebalance-by disk`.

  - name: TopickeeperMoveLeftovers
    interval: 1m
    input_series:
      - series: 'topickeeper_cluster_info{job="a", instance="1", name="prod", id="x1"}'
        values: 1x66
      - series: 'topickeeper_cluster_info{job="a", instance="2", name="prod", id="x1"}'
        values: 1x66
      - series: 'topickeeper_health_findings{job="a", instance="1", check="abandoned-move", severity="warning"}'
        values: 0x5 2x60
      - series: 'topickeeper_health_findings{job="a", instance="2", check="abandoned-move", severity="warning"}'
        values: 0x5 2x60
      - series: 'topickeeper_health_findings{job="a", instance="1", check="stale-throttle", severity="warning"}'
        values: 0x5 2x60
      - series: 'topickeeper_health_findings{job="a", instance="1", check="leader-skew", severity="warning"}'
        values: 0x5 2x60
    alert_rule_test:
      - {alertname: TopickeeperMoveLeftovers, eval_time: 35m, exp_alerts: []}
      - alertname: TopickeeperMoveLeftovers
        eval_time: 37m
        exp_alerts:
          - exp_labels: {job: a, name: prod, id: x1, check: abandoned-move, severity: warning}
            exp_annotations:
              summary: Kafka cluster prod has had the finding abandoned-move for 30 minutes.
              description: >-
                Run `topickeeper check` for the command that finishes the move or removes the
                throttle.
          - exp_labels: {job: a, name: prod, id: x1, check: stale-throttle, severity: warning}
            exp_annotations:
              summary: Kafka cluster prod has had the finding stale-throttle for 30 minutes.
              description: >-
                Run `topickeeper check` for the command that finishes the move or removes the
                throttle.

  - name: TopickeeperHealthUnknown
    interval: 1m
    input_series:
      - series: 'topickeeper_cluster_info{job="a", instance="1", name="prod", id="x1"}'
        values: 1x66
      - series: 'topickeeper_cluster_info{job="a", instance="2", name="prod", id="x1"}'
        values: 1x66
      - {series: 'topickeeper_cluster_healthy{job="a", instance="1"}', values: 1x66}
      - {series: 'topickeeper_cluster_healthy{job="a", instance="2"}', values: 1x66}
      # It is known for as long as one replica knows it.
      - {series: 'topickeeper_kafka_healthy{job="a", instance="1"}', values: 1x5 stale}
      # TopickeeperClusterUnreachable covers this daemon.
      - series: 'topickeeper_cluster_info{job="b", instance="1", name="test", id=""}'
        values: 1x66
      - {series: 'topickeeper_cluster_healthy{job="b", instance="1"}', values: 0x66}
    alert_rule_test:
      - {alertname: TopickeeperHealthUnknown, eval_time: 20m, exp_alerts: []}
      - alertname: TopickeeperHealthUnknown
        eval_time: 22m
        exp_alerts:
          - exp_labels: {job: a, name: prod, id: x1, severity: warning}
            exp_annotations:
              summary: The health of Kafka cluster prod is unknown.
              description: >-
                No alert about its brokers or partitions can fire. See health.error in /status, and
                run `topickeeper check`.
