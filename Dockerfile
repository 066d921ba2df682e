# docker build --target cpu -t whytag:cpu .     (or cuda; see docs/deployment.md)

FROM python:3.11-slim AS base
# As process 1, tini passes signals on and reaps the processes that a killed worker leaves.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tini \
    && rm -r /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 whytag \
    && install --directory --owner whytag /data
ARG ENCODER=intfloat/e5-small-v2
ENV WHYTAG_ENCODER=$ENCODER \
    WHYTAG_HOST=0.0.0.0 \
    WHYTAG_PORT=3000 \
    WHYTAG_DATA=/data \
    XDG_CACHE_HOME=/home/whytag/.cache \
    PIP_NO_CACHE_DIR=1
WORKDIR /data
EXPOSE 3000
HEALTHCHECK --start-period=2m --timeout=10s CMD python -c \
    "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:$WHYTAG_PORT/readyz')"
ENTRYPOINT ["tini", "--", "whytag"]
CMD ["serve"]

# PyPI's torch and these extras bring CUDA and cuDNN; the host needs only NVIDIA's driver.
FROM base AS cuda
RUN --mount=target=/src pip install -c /src/constraints.txt /src "onnxruntime-gpu[cuda,cudnn]"
USER 10001
RUN whytag prepare --device cpu
ENV WHYTAG_DEVICE=cuda \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM base AS cpu
RUN --mount=source=constraints.txt,target=/constraints.txt \
    pip install -c /constraints.txt --index-url https://download.pytorch.org/whl/cpu torch
RUN --mount=target=/src pip install -c /src/constraints.txt /src
USER 10001
RUN whytag prepare --device cpu
ENV WHYTAG_DEVICE=cpu
