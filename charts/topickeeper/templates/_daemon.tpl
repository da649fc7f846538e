{{/* How the values become the daemon's arguments, environment and files. */}}

{{- define "topickeeper.check" -}}
{{- if eq (empty .Values.source.git.url) (empty .Values.source.existingConfigMap) -}}
{{- fail "set exactly one of source.git.url and source.existingConfigMap" -}}
{{- end -}}
{{- if eq (empty .Values.kafka.bootstrapServer) (empty .Values.kafka.zookeeper) -}}
{{- fail "set exactly one of kafka.bootstrapServer and kafka.zookeeper" -}}
{{- end -}}
{{- if and .Values.prune (not (or .Values.owner .Values.settings.owner .Values.settings.clusters)) -}}
{{- fail "prune needs an owner" -}}
{{- end -}}
{{- end }}

{{- define "topickeeper.args" -}}
{{- $git := .Values.source.git -}}
{{- $kafka := .Values.kafka -}}
- run
- --listen=0.0.0.0:8080
- --interval={{ .Values.interval }}
- --log-format={{ .Values.logFormat }}
{{- if $git.url }}
- {{ print "--git=" $git.url | quote }}
{{- with $git.branch }}
- {{ print "--branch=" . | quote }}
{{- end }}
{{- with $git.path }}
- {{ print "--path=" . | quote }}
{{- end }}
{{- else }}
- /etc/topickeeper/manifests
{{- end }}
{{- if $kafka.bootstrapServer }}
- {{ print "--bootstrap-server=" $kafka.bootstrapServer | quote }}
- --lease={{ .Release.Namespace }}/{{ include "topickeeper.fullname" . }}
{{- if $kafka.existingSecret }}
- --command-config=/etc/topickeeper/kafka/{{ $kafka.commandConfigKey }}
{{- end }}
{{- else }}
- {{ print "--zookeeper=" $kafka.zookeeper | quote }}
{{- if $kafka.existingSecret }}
- --zookeeper-auth-file=/etc/topickeeper/kafka/{{ $kafka.zookeeperAuthKey }}
{{- end }}
{{- end }}
{{- if .Values.settings }}
- --settings=/etc/topickeeper/settings/topickeeper.yaml
{{- end }}
{{- if .Values.webhook.existingSecret }}
- --webhook-secret-file=/etc/topickeeper/webhook/{{ .Values.webhook.secretKey }}
{{- end }}
{{- with .Values.cluster }}
- {{ print "--cluster=" . | quote }}
{{- end }}
{{- with .Values.owner }}
- {{ print "--owner=" . | quote }}
{{- end }}
{{- range .Values.allow }}
- {{ print "--allow=" . | quote }}
{{- end }}
{{- if .Values.prune }}
- --prune
{{- end }}
{{- if .Values.dryRun }}
- --dry-run
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{- define "topickeeper.env" -}}
{{- $git := .Values.source.git -}}
- {name: TMPDIR, value: /var/tmp/topickeeper}
{{- if and $git.existingSecret (eq $git.auth "ssh") }}
- name: GIT_SSH_COMMAND
  value: >-
    ssh -i /etc/topickeeper/git/{{ $git.sshKeyKey }} -o IdentitiesOnly=yes -o BatchMode=yes
    -o UserKnownHostsFile=/etc/topickeeper/git/{{ $git.knownHostsKey }} -o StrictHostKeyChecking=yes
{{- else if $git.existingSecret }}
- {name: TOPICKEEPER_GIT_TOKEN_FILE, value: /etc/topickeeper/git/{{ $git.tokenKey }}}
{{- with $git.username }}
- {name: TOPICKEEPER_GIT_USERNAME, value: {{ quote . }}}
{{- end }}
{{- end }}
{{- with .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* Each is mounted whole at /etc/topickeeper/NAME, since a subPath mount never updates. */}}
{{- define "topickeeper.inputs" -}}
{{- with .Values.source.existingConfigMap }}
manifests: {configMap: {name: {{ quote . }}}}
{{- end }}
{{- if .Values.settings }}
settings: {configMap: {name: {{ include "topickeeper.fullname" . }}-settings}}
{{- end }}
{{- range $name, $part := dict "git" .Values.source.git "kafka" .Values.kafka "webhook" .Values.webhook }}
{{- with $part.existingSecret }}
{{ $name }}: {secret: {secretName: {{ quote . }}, defaultMode: 0440}}
{{- end }}
{{- end }}
{{- end }}
