ARG BUILDER=rust:1.95-bookworm
ARG BASE=gcr.io/distroless/cc-debian12:nonroot

FROM $BUILDER AS build
COPY . /source
RUN cargo install --locked --path /source/tools/cli --root /installed && mkdir /installed/data

FROM $BASE
COPY --from=build /installed/bin/bythebook /usr/local/bin/bythebook
COPY --from=build --chown=65532:65532 /installed/data /data
USER 65532:65532
VOLUME /data
EXPOSE 8700 8701 8702 8703 8704 8705
ENTRYPOINT ["/usr/local/bin/bythebook"]
CMD ["serve", "--listen", "0.0.0.0", "--data", "/data", "--write-target", "/data/target.toml"]
