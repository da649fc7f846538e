apiVersion: v2
name: topickeeper
description: Keeps Kafka topics equal to the YAML in a git repository or a ConfigMap
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.25.0-0"
keywords: [kafka, gitops]
