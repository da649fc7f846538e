{{/*
How the values become the daemon's arguments, environment and files. `helm upgrade --reuse-values`
leaves out the values that the installed chart did not have, so those may be missing here.
*/}}

{{- define "topickeeper.check" -}}
{{- if eq (empty .Values.source.git.url) (empty .Values.source.existingConfigMap) -}}
{{- fail "set exactly one of source.git.url and source.existingConfigMap" -}}
{{- end -}}
{{- if eq (empty .Values.kafka.bootstrapServer) (empty .Values.kafka.zookeeper) -}}
{{- fail "set exactly one of kafka.bootstrapServer and kafka.zookeeper" -}}
{{- end -}}
{{- $owners := compact (list .Values.owner .Values.owners .Values.allOwners) -}}
{{- if gt (len $owners) 1 -}}
{{- fail "set at most one of owner, owners and allOwners" -}}
{{- end -}}
{{- if and .Values.prune (not (or $owners .Values.settings.owner .Values.settings.clusters)) -}}
{{- fail "prune needs an owner" -}}
{{- end -}}
{{- $git := .Values.source.git -}}
{{- $status := default dict .Values.commitStatus -}}
{{- if and $status.enabled (not $git.url) -}}
{{- fail "commitStatus needs source.git.url" -}}
{{- end -}}
{{- if and $status.enabled (not (or $status.existingSecret (and $git.existingSecret (eq $git.auth "token")))) -}}
{{- fail "commitStatus needs a token, in commitStatus.existingSecret or source.git.existingSecret" -}}
{{- end -}}
{{- end }}

{{- define "topickeeper.args" -}}
{{- $git := .Values.source.git -}}
{{- $kafka := .Values.kafka -}}
- run
- "--listen=[::]:8080"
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
{{- with $kafka.zookeeperAuthKey }}
- --zookeeper-auth-file=/etc/topickeeper/kafka/{{ . }}
{{- end }}
{{- with $kafka.zookeeperTlsConfigKey }}
- --zookeeper-tls-config-file=/etc/topickeeper/kafka/{{ . }}
{{- end }}
{{- with $kafka.zookeeperJaasKey }}
- --zookeeper-jaas-file=/etc/topickeeper/kafka/{{ . }}
{{- end }}
{{- end }}
{{- end }}
{{- if .Values.settings }}
- --settings=/etc/topickeeper/settings/topickeeper.yaml
{{- end }}
{{- if .Values.webhook.existingSecret }}
- --webhook-secret-file=/etc/topickeeper/webhook/{{ .Values.webhook.secretKey }}
{{- end }}
{{- if (.Values.passwords).existingSecret }}
- --secrets-dir=/etc/topickeeper/passwords
{{- end }}
{{- if (.Values.commitStatus).enabled }}
- --commit-status
{{- end }}
{{- if (.Values.notifications).existingSecret }}
- --notify-url-file=/etc/topickeeper/notifications/{{ default "url" .Values.notifications.urlKey }}
{{- end }}
{{- with .Values.cluster }}
- {{ print "--cluster=" . | quote }}
{{- end }}
{{- with .Values.owner }}
- {{ print "--owner=" . | quote }}
{{- end }}
{{- range .Values.owners }}
- {{ print "--owner=" . | quote }}
{{- end }}
{{- if .Values.allOwners }}
- --all-owners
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
{{- if (.Values.commitStatus).enabled }}
{{- include "topickeeper.commitStatusEnv" .Values.commitStatus }}
{{- end }}
{{- with .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "topickeeper.commitStatusEnv" -}}
{{- $gitlab := eq (default "github" .provider) "gitlab" -}}
{{- if .existingSecret }}
- name: {{ ternary "GITLAB_TOKEN" "GITHUB_TOKEN" $gitlab }}
  valueFrom:
    secretKeyRef: {name: {{ quote .existingSecret }}, key: {{ default "token" .tokenKey | quote }}}
{{- end }}
{{- with .apiUrl }}
- {name: {{ ternary "CI_API_V4_URL" "GITHUB_API_URL" $gitlab }}, value: {{ quote . }}}
{{- end }}
{{- with .repository }}
- {name: {{ ternary "CI_PROJECT_PATH" "GITHUB_REPOSITORY" $gitlab }}, value: {{ quote . }}}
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
{{- range $name, $part := dict "git" .Values.source.git "kafka" .Values.kafka "webhook" .Values.webhook "passwords" .Values.passwords "notifications" .Values.notifications }}
{{- with ($part).existingSecret }}
{{ $name }}: {secret: {secretName: {{ quote . }}, defaultMode: 0440}}
{{- end }}
{{- end }}
{{- end }}
