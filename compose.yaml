# Two Coterie nodes behind nginx, on PostgreSQL, Valkey and an S3 server.
#
#   for name in COTERIE_SECRET POSTGRES_PASSWORD S3_SECRET; do echo "$name=$(openssl rand -hex 32)"; done > .env
#   docker compose up --build --detach --wait
#   docker compose exec -T node1 coterie user add --admin --email you@example.com --name You --password-stdin
#
# Then open http://localhost:8080. Any other setting in .env, such as a provider's key, reaches both nodes.
name: coterie

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: coterie
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?Set it in .env, as the top of compose.yaml shows}

x-node: &node
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    <<: *s3-keys
    DATABASE_URL: postgres://coterie:${POSTGRES_PASSWORD:?Set it in .env, as the top of compose.yaml shows}@postgres/coterie
    REDIS_URL: redis://valkey:6379
    COTERIE_S3_BUCKET: coterie
    COTERIE_S3_ENDPOINT: http://s3:8333
    COTERIE_SECRET: ${COTERIE_SECRET:?Set it in .env, as the top of compose.yaml shows}
    COTERIE_PUBLIC_URL: ${COTERIE_PUBLIC_URL:-http://localhost:8080}
    # The nodes publish no port, so every request has passed nginx. Make it 2 behind another proxy that adds HTTPS.
    COTERIE_TRUSTED_PROXIES: ${COTERIE_TRUSTED_PROXIES:-1}
  depends_on:
    postgres: { condition: service_healthy }
    valkey: { condition: service_healthy }
    bucket: { condition: service_completed_successfully }

services:
  nginx:
    image: nginx:1.28-alpine
    restart: unless-stopped
    ports: ["${COTERIE_LISTEN:-127.0.0.1:8080}:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    # nginx looks the nodes' addresses up as it starts, so it restarts when they are replaced.
    depends_on:
      node1: { condition: service_healthy, restart: true }
      node2: { condition: service_healthy, restart: true }

  node1: *node
  node2: *node

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: coterie
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, since the server that first fills the volume listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=coterie]
      interval: 5s
      start_period: 60s

  # Only messages between nodes pass through it, so it stores nothing.
  valkey:
    image: valkey/valkey:9-alpine
    restart: unless-stopped
    command: [valkey-server, --save, ""]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 5s

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 port asks for keys, so the others stay inside the container.
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.volumePreallocate=false
      -master.volumeSizeLimitMB=1024 -volume.max=0 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    environment: *s3-keys
    volumes: ["s3:/data"]

  # Makes the bucket once the S3 server answers, and exits.
  bucket:
    build: .
    working_dir: /app
    environment: *s3-keys
    healthcheck: { disable: true }
    depends_on: [s3]
    command:
      - node
      - --eval
      - |
        const { S3 } = require("@aws-sdk/client-s3");
        const s3 = new S3({ endpoint: "http://s3:8333", region: "us-east-1", forcePathStyle: true });
        const make = (tries) => s3.createBucket({ Bucket: "coterie" }).catch((error) => {
          if (error.name.startsWith("BucketAlready")) return;
          if (tries === 0) throw error;
          setTimeout(make, 1000, tries - 1);
        });
        make(120);

volumes:
  postgres:
  s3:
