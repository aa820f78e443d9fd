# PostgreSQL, two nodes and nginx, at http://127.0.0.1:8000/
#
#   POSTGRES_PASSWORD=… docker compose -f deploy/cluster/compose.yaml up --build

name: moguls-cluster

x-node: &node
  build:
    context: ../..
    dockerfile: deploy/Containerfile
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    postgres:
      condition: service_healthy
  # On nginx's own loopback, the address that a node advertises works for the other node too.
  network_mode: service:nginx

x-settings: &settings
  MOGULS_HOST: 127.0.0.1
  MOGULS_STORE: postgresql://moguls@postgres/moguls
  MOGULS_TRUSTED_PROXY: 127.0.0.1
  PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: moguls
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=moguls]
      interval: 2s
      retries: 30

  node1:
    <<: *node
    environment:
      <<: *settings
      MOGULS_PORT: "8001"
      MOGULS_ADVERTISE: ws://127.0.0.1:8000/node/1/ws

  node2:
    <<: *node
    environment:
      <<: *settings
      MOGULS_PORT: "8002"
      MOGULS_ADVERTISE: ws://127.0.0.1:8000/node/2/ws

  nginx:
    image: nginx:stable
    restart: unless-stopped
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro

volumes:
  database:
