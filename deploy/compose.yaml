# Freshet with Kafka, MinIO and Lakekeeper, for a trial on one machine. Its passwords are public, so every port is
# published on loopback only. It has passed `docker compose config`, but has never been started. See docs/install.md.
name: freshet

x-lakekeeper: &lakekeeper
  image: vakamo/lakekeeper:latest
  environment:
    LAKEKEEPER__PG_DATABASE_URL_READ: postgresql://lakekeeper:trial@postgres/lakekeeper
    LAKEKEEPER__PG_DATABASE_URL_WRITE: postgresql://lakekeeper:trial@postgres/lakekeeper
    LAKEKEEPER__PG_ENCRYPTION_KEY: trial

services:
  freshet:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      FRESHET_PASSWORD: trial
      FRESHET_TOKEN: trial
      # The key for passwords in SQL is made on the volume. FRESHET_SECRET_KEY gives one instead; see docs/security.md.
    command: [serve, --home, /var/lib/freshet, --host, 0.0.0.0]
    configs:
      - source: freshet
        target: /var/lib/freshet/freshet.properties
    ports: ["127.0.0.1:4566:4566", "127.0.0.1:8181:8181"]
    volumes: ["freshet:/var/lib/freshet"]
    stop_grace_period: 60s
    depends_on:
      kafka: {condition: service_started}
      warehouse: {condition: service_completed_successfully}

  kafka:
    image: apache/kafka:4.0.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://localhost:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]

  minio:
    image: minio/minio:RELEASE.2025-04-22T22-12-26Z
    # A folder under the data folder is a bucket.
    entrypoint: [sh, -c, mkdir -p /data/lake && exec minio server /data]
    environment:
      MINIO_ROOT_USER: trial
      MINIO_ROOT_PASSWORD: trial-secret
    healthcheck:
      test: [CMD, mc, ready, local]
      interval: 2s
      retries: 30
    ports: ["127.0.0.1:9000:9000"]
    volumes: ["minio:/data"]

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: lakekeeper
      POSTGRES_PASSWORD: trial
    healthcheck:
      test: [CMD, pg_isready, -h, localhost, -U, lakekeeper]
      interval: 2s
      retries: 30
    volumes: ["postgres:/var/lib/postgresql/data"]

  migration:
    <<: *lakekeeper
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}

  lakekeeper:
    <<: *lakekeeper
    command: [serve]
    healthcheck:
      test: [CMD, /home/nonroot/lakekeeper, healthcheck]
      interval: 2s
      retries: 30
    ports: ["127.0.0.1:8282:8181"]
    depends_on:
      migration: {condition: service_completed_successfully}

  # Sets Lakekeeper up and gives it the warehouse `lake`, unless it has that already.
  warehouse:
    image: curlimages/curl:8.11.1
    entrypoint: [sh, -ec]
    command:
      - |
        site=http://lakekeeper:8181
        curl -sf "$$site/catalog/v1/config?warehouse=lake" && exit
        curl -s --json '{"accept-terms-of-use": true}' "$$site/management/v1/bootstrap"
        curl -s --fail-with-body --json @/warehouse.json "$$site/management/v1/warehouse"
    configs:
      - source: warehouse
        target: /warehouse.json
    depends_on:
      lakekeeper: {condition: service_healthy}
      minio: {condition: service_healthy}

configs:
  freshet:
    content: |
      catalog.uri = http://lakekeeper:8181/catalog
      warehouse.path = lake
      s3.endpoint = http://minio:9000
      s3.access.key = trial
      s3.secret.key = trial-secret
  warehouse:
    content: |
      {
        "warehouse-name": "lake",
        "storage-profile": {
          "type": "s3", "flavor": "s3-compat", "bucket": "lake", "region": "us-east-1",
          "endpoint": "http://minio:9000", "path-style-access": true, "sts-enabled": false
        },
        "storage-credential": {
          "type": "s3", "credential-type": "access-key",
          "aws-access-key-id": "trial", "aws-secret-access-key": "trial-secret"
        }
      }

volumes:
  freshet:
  kafka:
  minio:
  postgres:
