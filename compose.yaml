# A production site. `tools/make-env` writes its secrets to .env: see docs/hosting.md.

x-role: &role
  image: ${IMAGE:-worldboard:latest}
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Any WORLDBOARD_* setting in this file reaches both roles.
  env_file: .env
  environment:
    WORLDBOARD_DATABASE_URL: postgresql://worldboard:${POSTGRES_PASSWORD:?run tools/make-env}@postgres/worldboard
    WORLDBOARD_REDIS_URL: redis://:${REDIS_PASSWORD:?run tools/make-env}@redis:6379/0
    WORLDBOARD_BLOB_URL: s3://worldboard:${STORAGE_SECRET:?run tools/make-env}@worldboard?endpoint=http://storage:8333
    WORLDBOARD_DRAIN_SECONDS: ${WORLDBOARD_DRAIN_SECONDS:-80}
    WORLDBOARD_HEALTH_FILE: /var/cache/worldboard/health
    WORLDBOARD_LOG_FORMAT: ${WORLDBOARD_LOG_FORMAT:-json}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
    storage: {condition: service_healthy}
  logging: &logging
    driver: json-file
    options: {max-size: 50m, max-file: "5"}

services:
  web:
    <<: *role
    build:
      context: .
      args:
        BASE_IMAGE: ${BASE_IMAGE:-python:3.12-slim-bookworm}
        RUST_IMAGE: ${RUST_IMAGE:-rust:1-slim-bookworm}
        EXTRA: ${EXTRA:-}
    command: [web, --host, 0.0.0.0, --port, "8000"]
    ports: ["${LISTEN:-127.0.0.1:8000}:8000"]
    volumes: ["backups:/backups"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 15s
      timeout: 10s
      start_period: 2m

  worker:
    <<: *role
    command: [worker]
    deploy:
      replicas: ${WORKERS:-2}
    # Sandboxes are containers beside the worker. Whoever holds this socket is root on the host.
    volumes: ["/var/run/docker.sock:/var/run/docker.sock"]
    group_add: ["${DOCKER_GROUP:?run tools/make-env}"]
    # Longer than a worker takes to drain.
    stop_grace_period: 90s
    healthcheck:
      test: [CMD, worldboard, health]
      interval: 30s
      timeout: 20s
      start_period: 2m

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    restart: unless-stopped
    # SIGTERM would wait for every client to leave.
    stop_signal: SIGINT
    shm_size: 256m
    command: [postgres, -c, max_connections=400]
    environment:
      POSTGRES_USER: worldboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run tools/make-env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, worldboard]
      interval: 5s
      retries: 24
    logging: *logging

  redis:
    image: ${REDIS_IMAGE:-redis:7}
    restart: unless-stopped
    user: redis
    # It only wakes workers, so it keeps nothing.
    command: [sh, -c, 'exec redis-server --save "" --requirepass "$$REDISCLI_AUTH"']
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run tools/make-env}
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 24
    logging: *logging

  storage:
    image: ${STORAGE_IMAGE:-chrislusf/seaweedfs:4.18}
    restart: unless-stopped
    # Once its index has met a full disk, SeaweedFS refuses some keys until it starts again.
    # So its log is watched, and it is stopped at the first such refusal after there is room.
    entrypoint:
      - sh
      - -c
      - |
        rm -f /tmp/log && mkfifo /tmp/log
        while IFS= read -r line; do
          printf '%s\n' "$$line"
          case $$line in *filerldb*"no space left on device"*)
            head -c 1048576 /dev/zero 2>/dev/null >/data/.room && kill 1
            rm -f /data/.room
          esac
        done </tmp/log &
        exec weed server "$$@" >/tmp/log 2>&1
      - weed
    # Only the S3 port asks for a key, so the others stay on the container's own loopback.
    command:
      - -dir=/data
      - -ip=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -volume.max=0
      - -volume.preStopSeconds=0
      - -master.volumeSizeLimitMB=${STORAGE_VOLUME_MIB:-1024}
    environment:
      AWS_ACCESS_KEY_ID: worldboard
      AWS_SECRET_ACCESS_KEY: ${STORAGE_SECRET:?run tools/make-env}
    volumes: ["blobs:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      retries: 24
    logging: *logging

volumes:
  backups:
  blobs:
  database:
