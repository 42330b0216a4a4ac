FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /beliefgym ./cmd/beliefgym

# Alpine brings wget for the health check, and a /tmp, which PDF plots need.
FROM alpine:3.22
RUN adduser -D -u 10001 beliefgym && install -d -o beliefgym /data
COPY --from=build /beliefgym /usr/local/bin/beliefgym
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=3s CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["beliefgym"]
CMD ["serve", "--listen", "0.0.0.0:8080", "--db", "/data/beliefgym.db"]
