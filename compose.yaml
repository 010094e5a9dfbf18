# The reference server, with its data in a volume. docs/server.md has the commands.
services:
  bythebook:
    build: .
    image: bythebook
    # File links name port 8703, so each port keeps its number.
    ports: ["127.0.0.1:8700-8705:8700-8705"]
    volumes: ["data:/data"]
    healthcheck:
      test: ["CMD", "/usr/local/bin/bythebook", "health"]
      interval: 5s
      start_period: 30s
    # The server gives running requests 10 seconds.
    stop_grace_period: 15s

volumes:
  data:
