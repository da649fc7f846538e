{{- if .Values.settings }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "topickeeper.fullname" . }}-settings
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "topickeeper.labels" . | nindent 4 }}
data:
  topickeeper.yaml: |
    {{- toYaml .Values.settings | nindent 4 }}
{{- end }}
