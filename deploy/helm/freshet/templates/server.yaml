# One replica: only the holder of the lease maintains the views.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: 1
  serviceName: {{ .Release.Name }}
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: freshet
      app.kubernetes.io/instance: {{ .Release.Name }}
  template:
    metadata:
      labels: *labels
      annotations:
        checksum/settings: {{ .Values.settings | toYaml | sha256sum }}
    spec:
      {{- with .Values.serviceAccountName }}
      serviceAccountName: {{ . }}
      {{- end }}
      # Kubernetes would otherwise set FRESHET_* variables of its own.
      enableServiceLinks: false
      # SIGTERM takes a checkpoint and frees the lease.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: freshet
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --home=/var/lib/freshet
            - --host=0.0.0.0
            {{- if .Values.tlsSecretName }}
            - --tls-cert=/etc/freshet/tls/tls.crt
            - --tls-key=/etc/freshet/tls/tls.key
            {{- end }}
          envFrom:
            - secretRef:
                name: {{ .Values.secretName }}
          ports:
            - {name: postgres, containerPort: 4566}
            - {name: http, containerPort: 8181}
          readinessProbe:
            httpGet:
              path: /health
              port: http
              scheme: {{ if .Values.tlsSecretName }}HTTPS{{ else }}HTTP{{ end }}
          resources: {{ .Values.resources | toJson }}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: home, mountPath: /var/lib/freshet}
            - {name: settings, mountPath: /var/lib/freshet/freshet.properties, subPath: freshet.properties}
            {{- if .Values.tlsSecretName }}
            - {name: tls, mountPath: /etc/freshet/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: settings
          secret:
            secretName: {{ .Release.Name }}-settings
        {{- with .Values.tlsSecretName }}
        - name: tls
          secret:
            secretName: {{ . }}
        {{- end }}
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.storage.size }}
