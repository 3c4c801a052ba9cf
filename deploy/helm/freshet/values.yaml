# Built from deploy/Dockerfile. No image is published.
image:
  repository: freshet
  tag: 0.1.0
  pullPolicy: IfNotPresent

# A Secret whose entries become environment variables. It needs FRESHET_PASSWORD and FRESHET_TOKEN, and may hold
# AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Give it FRESHET_SECRET_KEY too (`openssl rand -base64 32`), the key for
# passwords in SQL. Without that or the setting secret.key.file, a key is made on the volume, and is lost with it.
secretName: freshet

# A Secret of type kubernetes.io/tls, with a PKCS #8 key. Without one, both ports are unencrypted.
tlsSecretName: ""

# The lines of freshet.properties. With none, the catalog and the warehouse are on the volume.
settings: {}

# The JVM takes half of the memory limit as its heap.
resources:
  requests:
    cpu: "2"
    memory: 4Gi
  limits:
    memory: 4Gi

storage:
  size: 20Gi
  className: ""

serviceAccountName: ""
