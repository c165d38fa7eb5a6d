# Build from the repository's root: docker build --file deploy/Dockerfile .
FROM python:3.11-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/casino \
    && /opt/casino/bin/pip install --no-cache-dir --constraint /source/requirements.lock "/source[production]"

FROM python:3.11-slim-bookworm
# For `casino backup` and `casino restore`.
RUN apt-get update && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home --home-dir /var/lib/casino --shell /usr/sbin/nologin casino
COPY --from=build /opt/casino /opt/casino
ENV PATH=/opt/casino/bin:$PATH CASINO_HOME=/var/lib/casino PYTHONUNBUFFERED=1
USER 10001
WORKDIR /var/lib/casino
EXPOSE 8000 8001
CMD ["casino", "serve", "--host", "0.0.0.0"]
