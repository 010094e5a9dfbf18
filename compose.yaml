# The reference server, with its data in a volume. docs/server.md has the commands.
services:
  bythebook:
    build: .
    image: bythebook
    # File links name port 8703, so each port keeps its number.
    ports: ["127.0.0.1:8700-8704:8700-8704"]
    volumes: ["data:/data"]
    # The server gives running requests 10 seconds.
    stop_grace_period: 15s

volumes:
  data:
