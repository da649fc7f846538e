{{- define "topickeeper.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) -}}
{{- default $name .Values.fullnameOverride | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "topickeeper.serviceAccount" -}}
{{- if .Values.serviceAccount.create -}}
{{- default (include "topickeeper.fullname" .) .Values.serviceAccount.name -}}
{{- else -}}
{{- required "set serviceAccount.name, or serviceAccount.create" .Values.serviceAccount.name -}}
{{- end -}}
{{- end }}

{{- define "topickeeper.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "topickeeper.labels" -}}
{{ include "topickeeper.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 }}
{{- end }}

{{/* Ends in the labels, so that a caller can add to them. */}}
{{- define "topickeeper.metadata" -}}
name: {{ include "topickeeper.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "topickeeper.labels" . | nindent 2 }}
{{- end }}
