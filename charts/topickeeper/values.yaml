# Set one of source.git.url and source.existingConfigMap,
# and one of kafka.bootstrapServer and kafka.zookeeper.

source:
  git:
    url: ""
    branch: ""  # or a tag; empty is the remote's default branch
    path: ""  # a folder in the repository
    auth: token  # what existingSecret holds: token, or ssh
    existingSecret: ""
    username: ""  # goes with the token
    tokenKey: token
    sshKeyKey: ssh-privatekey
    knownHostsKey: known_hosts
  existingConfigMap: ""  # each key is a manifest, such as topics.yaml

kafka:
  bootstrapServer: ""  # replicas elect a leader through a Lease
  zookeeper: ""  # replicas elect a leader through ZooKeeper
  existingSecret: ""  # all its keys appear in /etc/topickeeper/kafka
  commandConfigKey: client.properties
  zookeeperAuthKey: zookeeper-auth  # empty if there is no digest
  zookeeperTlsConfigKey: ""
  zookeeperJaasKey: ""

webhook:
  existingSecret: ""  # without it, /webhook is off
  secretKey: secret

passwords:
  existingSecret: ""  # each key is the passwordSecret of one of scramUsers

commitStatus:
  enabled: false  # needs source.git.url
  existingSecret: ""  # without it, git's token is used
  tokenKey: token
  provider: github  # or gitlab; it says how to read the other values here
  apiUrl: ""  # needed unless source.git.url is on github.com or gitlab.com
  repository: ""  # such as example-org/topics; empty takes it from source.git.url

notifications:
  existingSecret: ""  # holds the URL of a chat's incoming webhook
  urlKey: url

cluster: ""  # picks the manifests' differences for one cluster
# Set at most one of these three. If the repository's settings have `owners`, one is required.
owner: ""
owners: []
allOwners: false
prune: false
allow: []
dryRun: false
interval: 30s
logFormat: json
settings: {}  # the content of topickeeper.yaml
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

image:
  repository: topickeeper  # push the image of a release to your registry
  tag: ""  # empty is the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicaCount: 2
resources:
  requests: {cpu: 50m, memory: 128Mi}
  # Enough for any commit that is within the limits on input. It reserves nothing.
  limits: {memory: 6Gi}
checkoutSizeLimit: 1Gi

serviceAccount:
  create: true
  name: ""
  annotations: {}
rbac:
  create: true
service:
  port: 8080
podDisruptionBudget:
  enabled: true

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532  # the image's user; ssh refuses to run as one that has no passwd entry
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

fullnameOverride: ""
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}  # empty prefers to put replicas on different nodes
