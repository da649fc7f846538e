- id: topickeeper-validate
  name: topickeeper validate
  description: Checks Kafka topic manifests with no cluster. Needs topickeeper on PATH.
  entry: topickeeper validate
  language: system
  files: \.(ya?ml|json)$
  # A name declared twice shows only when all the manifests are read together.
  pass_filenames: false
