apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    app.kubernetes.io/name: freshet
    app.kubernetes.io/instance: {{ .Release.Name }}
  ports:
    - {name: postgres, port: 4566}
    - {name: http, port: 8181}
