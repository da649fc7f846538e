# With this file in the current folder, `topickeeper plan` needs no paths.
manifests: [topics/]
