{{- if and .Values.rbac.create .Values.kafka.bootstrapServer }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "topickeeper.metadata" . | nindent 2 }}
rules:
  # Kubernetes cannot limit `create` to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ include "topickeeper.fullname" . }}]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "topickeeper.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "topickeeper.fullname" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "topickeeper.serviceAccount" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
