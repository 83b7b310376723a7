FROM python:3.12-slim

# A Space runs as uid 1000, and can write only where that user can.
RUN useradd --create-home --uid 1000 user
USER 1000
ENV HOME=/home/user \
    PATH=/home/user/venv/bin:$PATH \
    PIP_NO_CACHE_DIR=1 \
    PYTHONUNBUFFERED=1
WORKDIR /home/user/source

# The default torch runs on CPUs and GPUs. An index of CPU-only wheels saves about 5 GB.
ARG TORCH_INDEX=""
COPY --chown=1000 requirements.txt ./
RUN python -m venv /home/user/venv \
    && if [ -n "$TORCH_INDEX" ]; then \
        pip install --index-url "$TORCH_INDEX" --constraint requirements.txt torch torchvision; \
    fi \
    && pip install --requirement requirements.txt

COPY --chown=1000 . ./
RUN pip install --no-deps .

# More models to bake in, such as "stylegan2 e4e celeba-hq". The page works without ArcFace, and
# one edit fills the caches that a first visitor would wait for.
ARG MODELS=""
RUN for model in mobile clip mtcnn dino $MODELS; do ppe weights "$model" > /dev/null || exit 1; done \
    && { ppe weights arcface > /dev/null || echo "Going on without ArcFace."; } \
    && ppe edit 14 "a smile" --identity none --out /home/user/first \
    && rm -r /home/user/first

EXPOSE 7860
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7860/health')"]
CMD ["ppe", "serve", "--host", "0.0.0.0", "--port", "7860"]
