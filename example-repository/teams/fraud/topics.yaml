defaults:
  profile: events
  labels: {contact: fraud@example.com}
topics:
  - name: fraud.scores
    partitions: 6
    clusters:
      dev: {partitions: 1}
