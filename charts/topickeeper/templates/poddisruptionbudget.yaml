{{- if .Values.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "topickeeper.metadata" . | nindent 2 }}
spec:
  # Not minAvailable, which would block node drains when there is one replica.
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "topickeeper.selector" . | nindent 6 }}
{{- end }}
