# spiderdesk itself, as an ordinary user that starts its desktops with runc. docs/hosts.md has the flags to run it with.
ARG BASE=debian:bookworm
FROM $BASE

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates iproute2 libcap2-bin mmdebstrap mount python3-venv runc skopeo slirp4netns tini uidmap \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home spiderdesk \
    && install -d -o spiderdesk -g spiderdesk /data \
    # As set-uid programs, these two would need the container to have CAP_SYS_ADMIN.
    && chmod u-s /usr/bin/newuidmap /usr/bin/newgidmap \
    && setcap cap_setuid=ep /usr/bin/newuidmap cap_setgid=ep /usr/bin/newgidmap

COPY requirements/run.txt /source/
RUN python3 -m venv /opt/spiderdesk \
    && /opt/spiderdesk/bin/pip install --no-cache-dir --require-hashes --no-deps -r /source/run.txt
COPY pyproject.toml README.md /source/
COPY src /source/src
RUN /opt/spiderdesk/bin/pip install --no-cache-dir --no-deps /source

ENV PATH=/opt/spiderdesk/bin:$PATH SPIDERDESK_CACHE=/data/cache
USER spiderdesk
# Layers cannot be mounted from the container's own overlay, so they need a volume.
VOLUME /data
WORKDIR /data
EXPOSE 8700
ENTRYPOINT ["tini", "--", "spiderdesk"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8700"]
