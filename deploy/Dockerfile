# From the top of a checkout: docker build -f deploy/Dockerfile -t skillyard .
# The sandbox needs user namespaces and mounts, so run it with:
#   --security-opt seccomp=unconfined --security-opt apparmor=unconfined
# The Debian release decides the version of PostgreSQL, and so of pg_dump: bookworm has 15, trixie 17.
ARG DEBIAN=bookworm

FROM golang:1.26-${DEBIAN} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /skillyard ./cmd/skillyard

FROM debian:${DEBIAN}-slim
COPY deploy/setup.sh /usr/local/share/skillyard/setup.sh
RUN /usr/local/share/skillyard/setup.sh run \
    && apt-get install -y --no-install-recommends ca-certificates curl tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/skillyard skillyard \
    && install -d -o skillyard -g skillyard -m 700 /var/lib/skillyard
COPY --from=build /skillyard /usr/local/bin/skillyard

# As an ordinary user the server may inspect its own children, which a skill's network needs.
USER 10001:10001
ENV SKILLYARD_DATA=/var/lib/skillyard SKILLYARD_LISTEN=0.0.0.0:8080
VOLUME /var/lib/skillyard
EXPOSE 8080
HEALTHCHECK --start-period=5m CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
# tini reaps the processes that a sandbox leaves behind.
ENTRYPOINT ["tini", "--", "skillyard"]
CMD ["serve"]
