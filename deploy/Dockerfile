# From the repository's root: docker build -f deploy/Dockerfile -t spanloom .
FROM node:22-bookworm-slim AS dashboard
WORKDIR /src/dashboard
COPY dashboard/package.json dashboard/package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts
COPY dashboard ./
RUN npm run build

FROM python:3.11-slim-bookworm AS base
# The image comes without the standard library's bytecode, and a read-only container cannot cache any.
RUN python -m compileall -q -x '/(tests?|lib2to3)/' /usr/local/lib/python3.11

FROM base AS build
WORKDIR /src
COPY README.md constraints.txt hatch_build.py pyproject.toml ./
COPY processors processors
COPY proxy proxy
COPY --from=dashboard /src/proxy/spanloom/admin/static proxy/spanloom/admin/static
RUN python -m venv /opt/spanloom \
 && /opt/spanloom/bin/pip install --no-cache-dir --compile -c constraints.txt '.[postgres]'

FROM base
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/spanloom spanloom \
 && install -d -m 0700 -o spanloom -g spanloom /var/lib/spanloom
COPY --from=build /opt/spanloom /opt/spanloom
COPY deploy/proxy.yaml /etc/spanloom/proxy.yaml
# `forget` rewrites the store through a temporary file as large as its data.
ENV PATH=/opt/spanloom/bin:$PATH SPANLOOM_STATE_DIR=/var/lib/spanloom SQLITE_TMPDIR=/var/lib/spanloom
USER 10001:10001
VOLUME /var/lib/spanloom
EXPOSE 4317 4318 8888
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s \
  CMD ["python", "-I", "-S", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1:8888'); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["spanloom"]
CMD ["serve", "--config", "/etc/spanloom/proxy.yaml"]
