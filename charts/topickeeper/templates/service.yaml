apiVersion: v1
kind: Service
metadata:
  {{- include "topickeeper.metadata" . | nindent 2 }}
spec:
  ipFamilyPolicy: PreferDualStack
  selector:
    {{- include "topickeeper.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
