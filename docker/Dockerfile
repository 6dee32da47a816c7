# Build it from the repository's root: docker build --file docker/Dockerfile --tag tickwell .
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY . .
RUN ./dev package

FROM ${BASE}
COPY --from=build /src/build/packages/tickwell_*.deb /tmp/
RUN useradd --uid 7420 --user-group --no-create-home --home-dir /var/lib/tickwell tickwell \
    && apt-get update \
    && apt-get install --yes --no-install-recommends /tmp/tickwell_*.deb curl \
    && rm -rf /tmp/tickwell_*.deb /var/lib/apt/lists/* /var/cache/apt/* \
    && install --directory --owner tickwell --group tickwell /var/lib/tickwell /run/tickwell-metrics
COPY docker/tickwell-start docker/tickwell-health /usr/local/bin/

ENV TICKWELL_LISTEN=0.0.0.0:7420 \
    TICKWELL_HTTP=0.0.0.0:7421 \
    TICKWELL_DATA_DIR=/var/lib/tickwell/data \
    TICKWELL_TOKENS=/var/lib/tickwell/secrets/tokens \
    TICKWELL_TOKEN_FILE=/var/lib/tickwell/secrets/admin-token
USER 7420:7420
VOLUME /var/lib/tickwell
EXPOSE 7420 7421
HEALTHCHECK --interval=10s --timeout=3s --start-period=2m CMD ["tickwell-health"]
ENTRYPOINT ["tickwell-start"]
