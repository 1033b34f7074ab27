# One image for every role. It builds with BuildKit and with the classic builder.

# Any Linux with Python 3.11 or later, its venv module, and a glibc no older than RUST_IMAGE's.
ARG BASE_IMAGE=python:3.12-slim-bookworm
# Debian with cargo and a C compiler.
ARG RUST_IMAGE=rust:1-slim-bookworm

FROM ${RUST_IMAGE} AS wheel
RUN python3 -c 'import ensurepip' 2>/dev/null || \
    (apt-get update && apt-get install -y --no-install-recommends python3-venv)
RUN python3 -m venv /opt/maturin && /opt/maturin/bin/pip install --no-cache-dir 'maturin>=1.9,<2'
ENV PATH=/opt/maturin/bin:$PATH
WORKDIR /source
# The core is compiled before the rest is copied, so that a change to Python code keeps this layer.
COPY rust_core rust_core
RUN maturin build --release --locked --manifest-path rust_core/python/Cargo.toml --out /tmp/core
COPY . .
RUN maturin build --release --locked --out /wheel

FROM ${BASE_IMAGE} AS environment
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv && \
    python3 -m venv --without-pip /opt/worldboard
ENV PATH=/opt/uv/bin:$PATH VIRTUAL_ENV=/opt/worldboard UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
WORKDIR /source
COPY pyproject.toml requirements.lock requirements-learned.lock ./
# `learned` adds PyTorch, which the workers of the research track need.
ARG EXTRA=
RUN uv pip install -r pyproject.toml ${EXTRA:+--extra $EXTRA} \
    --constraints requirements.lock --constraints requirements-learned.lock
COPY --from=wheel /wheel /wheel
RUN uv pip install --no-deps /wheel/*.whl

FROM ${BASE_IMAGE}
RUN useradd --uid 10001 --user-group --home-dir /var/cache/worldboard --no-create-home worldboard && \
    install -d -o worldboard -g worldboard /var/cache/worldboard /backups
# Uploads pass through TMPDIR, so it is on a volume's disk and not in memory.
ENV PATH=/opt/worldboard/bin:$PATH \
    TMPDIR=/var/cache/worldboard \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /var/cache/worldboard
VOLUME /var/cache/worldboard
EXPOSE 8000
ENTRYPOINT ["worldboard"]
CMD ["--help"]
COPY --from=environment /opt/worldboard /opt/worldboard
