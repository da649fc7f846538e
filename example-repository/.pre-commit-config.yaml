repos:
  - repo: local
    hooks:
      - id: topickeeper-validate
        name: topickeeper validate
        entry: topickeeper validate
        language: system
        files: \.(ya?ml|json)$
        pass_filenames: false
