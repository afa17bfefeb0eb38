FROM python:3.12-slim-bookworm AS build
WORKDIR /src
COPY pyproject.toml README.md ./
COPY gestured gestured
COPY models models
COPY config config
RUN python3 -m venv /opt/gestured \
    && /opt/gestured/bin/pip wheel --quiet --no-cache-dir --wheel-dir /src/wheels . \
    && /opt/gestured/bin/pip install --quiet --no-cache-dir --no-index --no-deps /src/wheels/*.whl

FROM python:3.12-slim-bookworm
COPY --from=build /opt/gestured /opt/gestured
COPY deploy/container.toml /etc/gestured/gestured.toml
ENV PATH=/opt/gestured/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/gestured/kernels \
    XDG_CACHE_HOME=/var/cache \
    XDG_CONFIG_HOME=/var/lib \
    XDG_DATA_HOME=/var/lib \
    MPLCONFIGDIR=/var/cache/gestured/matplotlib
RUN install -d -o 10001 -g 10001 /var/cache/gestured /var/lib/gestured
USER 10001:10001
# Compiles the kernels. A processor unlike the builder's compiles them again, once, into the volume.
RUN gestured record --source simulator --duration 10 --out /var/cache/gestured/warm-up.csv \
    && gestured detect /var/cache/gestured/warm-up.csv \
    && rm /var/cache/gestured/warm-up.csv
# With these and a tmpfs on /tmp, the root can be read-only.
VOLUME ["/var/cache/gestured", "/var/lib/gestured"]
EXPOSE 5570
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["gestured", "status", "--config", "/etc/gestured/gestured.toml"]
ENTRYPOINT ["gestured"]
CMD ["run", "--config", "/etc/gestured/gestured.toml"]
