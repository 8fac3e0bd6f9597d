# From the repository's root: docker build -f deploy/Dockerfile -t streamsvm:0.1.0 .

FROM python:3.12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
COPY . /source
RUN python -m venv /opt/streamsvm && /opt/streamsvm/bin/pip install --no-cache-dir '/source[aws,protobuf]'

FROM python:3.12-slim
COPY --from=build /opt/streamsvm /opt/streamsvm
RUN useradd --uid 10001 --user-group streamsvm && install -d -o streamsvm -m 700 /state
ENV PATH=/opt/streamsvm/bin:$PATH
USER 10001
VOLUME /state
EXPOSE 9464
ENTRYPOINT ["streamsvm"]
CMD ["consume", "--state", "/state"]
