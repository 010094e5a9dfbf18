#!/bin/sh
# Starts the service and its adapter. The reference server stands in for your implementation.
set -eu
platform=$(mktemp -d)/platform.toml
bythebook serve --port 8710 --write-target "$platform" &
until [ -f "$platform" ]; do
  kill -0 $!
  sleep 0.1
done
python3 adapter.py 8719 "$platform"
