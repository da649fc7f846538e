defaults:
  profile: events
  labels: {contact: payments@example.com}
topics:
  - name: payments.settled
    partitions: 6
    config: {retention.ms: 90d}
    clusters:
      dev: {partitions: 1}
