# The context is a folder that holds the one package. It is the static one of scripts/release, or
# one built on this same Debian release:
#   docker build --file packaging/Dockerfile --tag topickeeper:0.1.0 build/package
ARG BASE=debian:12-slim
FROM ${BASE}

# ssh needs a passwd entry for the user. tini reaps the helpers that an interrupted git leaves.
# curl is for CI jobs, which fetch a snapshot with it.
RUN --mount=type=bind,target=/package \
    apt-get update \
    && apt-get upgrade -y \
    && apt-get install -y --no-install-recommends /package/topickeeper_*.deb curl openssh-client tini \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 65532 topickeeper \
    && useradd --uid 65532 --gid 65532 --home-dir /nonexistent --shell /usr/sbin/nologin topickeeper

USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["tini", "--", "topickeeper"]
CMD ["--help"]
