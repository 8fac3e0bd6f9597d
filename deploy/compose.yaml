# A local trial: docker compose -f deploy/compose.yaml up --build
# The dashboard is then at http://127.0.0.1:3000.
name: streamsvm

services:
  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # The log must live as long as the checkpoint that points into it.
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data
    ports:
      - 127.0.0.1:9092:9092
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092 --list
      interval: 15s
      timeout: 30s
      retries: 10

  topic:
    image: apache/kafka:4.1.0
    command: >
      /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092
      --create --if-not-exists --topic payments --partitions 3
    depends_on:
      kafka:
        condition: service_healthy

  daemon:
    build: &build
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      STREAMSVM_BROKERS: kafka:19092
      STREAMSVM_TOPIC: payments
      STREAMSVM_HTTP: 0.0.0.0:9464
      STREAMSVM_CHALLENGER: linear:kernel=linear
    volumes:
      - state:/state
    ports:
      - 127.0.0.1:9464:9464
    restart: unless-stopped
    stop_grace_period: 60s
    depends_on: &topic_made
      topic:
        condition: service_completed_successfully

  replica:
    build: *build
    command: [serve, /state, --http, "0.0.0.0:9465"]
    volumes:
      - state:/state:ro
    ports:
      - 127.0.0.1:9465:9465
    restart: unless-stopped
    depends_on: [daemon]

  feed:
    build: *build
    entrypoint: [sh, -c, python /feed.py | streamsvm publish -]
    init: true
    environment:
      STREAMSVM_BROKERS: kafka:19092
      STREAMSVM_TOPIC: payments
    volumes:
      - ./compose/feed.py:/feed.py:ro
    restart: unless-stopped
    depends_on: *topic_made

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus:/etc/prometheus:ro
    ports:
      - 127.0.0.1:9090:9090

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /dashboards/dashboard.json
    volumes:
      - ./grafana:/dashboards:ro
      - ./compose/datasources.yml:/etc/grafana/provisioning/datasources/streamsvm.yml:ro
      - ./compose/dashboards.yml:/etc/grafana/provisioning/dashboards/streamsvm.yml:ro
    ports:
      - 127.0.0.1:3000:3000

volumes:
  kafka:
  state:
