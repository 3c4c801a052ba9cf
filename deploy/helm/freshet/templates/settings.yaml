apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-settings
stringData:
  freshet.properties: |
    # Written by Helm.
    {{- range $name, $value := .Values.settings }}
    {{ $name }} = {{ $value }}
    {{- end }}
