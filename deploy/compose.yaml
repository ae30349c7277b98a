# One server and its database. docs/deploying.md says how to make the .env file beside this one.
name: skillyard

services:
  skillyard:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: skillyard
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy
    ports:
      - 127.0.0.1:8080:8080
    # Any other SKILLYARD_ setting can go in it too.
    env_file:
      - path: .env
        required: false
    environment:
      SKILLYARD_DATABASE_URL: postgres://skillyard:${DATABASE_PASSWORD:?set it in deploy/.env, from openssl rand -hex 24}@database/skillyard?sslmode=disable
      SKILLYARD_SECRET_KEY: ${SKILLYARD_SECRET_KEY:?set it in deploy/.env, from openssl rand -base64 32}
      SKILLYARD_PUBLIC_URL: ${SKILLYARD_PUBLIC_URL:-http://127.0.0.1:8080}
    # Docker's own profiles forbid the user namespaces and mounts that the sandbox is made of.
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - no-new-privileges:true
    cap_drop: [ALL]
    read_only: true
    tmpfs:
      # Skills' compiled packages are loaded from here.
      - /tmp:exec,mode=1777
    volumes:
      - data:/var/lib/skillyard
    # A container gives the server no cgroups to make, so this is what bounds all skills together.
    mem_limit: 4g
    # Longer than --stop-timeout.
    stop_grace_period: 75s

  database:
    # No newer than the pg_dump in the server's image.
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: skillyard
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
      POSTGRES_INITDB_ARGS: --data-checksums
    shm_size: 256m
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which is closed while the image first sets the database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=skillyard]
      interval: 2s
      retries: 60

volumes:
  data:
  database:
