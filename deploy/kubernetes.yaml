# Set the image, the brokers and the topic, then: kubectl apply -f deploy/kubernetes.yaml
apiVersion: v1
kind: Service
metadata:
  name: streamsvm
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: streamsvm
  ports:
    - name: http
      port: 9464
      targetPort: http
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: streamsvm
spec:
  # A daemon reads every partition. A second one would learn a second model, not share the work.
  replicas: 1
  # Otherwise a pod that never gets ready, over a wrong setting, would block the corrected one.
  podManagementPolicy: Parallel
  serviceName: streamsvm
  selector:
    matchLabels:
      app.kubernetes.io/name: streamsvm
  template:
    metadata:
      labels:
        app.kubernetes.io/name: streamsvm
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      # Service links would add STREAMSVM_* variables that are no settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: streamsvm
          image: streamsvm:0.1.0
          # A folder within the volume, whose root belongs to root and may hold lost+found.
          args: [consume, --state, /state/streamsvm]
          env:
            - name: STREAMSVM_BROKERS
              value: kafka:9092
            - name: STREAMSVM_TOPIC
              value: payments
            - name: STREAMSVM_HTTP
              value: 0.0.0.0:9464
            - name: STREAMSVM_SASL_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: streamsvm
                  key: sasl-password
                  optional: true
          ports:
            - name: http
              containerPort: 9464
          # Five minutes to load a large checkpoint.
          startupProbe:
            httpGet:
              path: /livez
              port: http
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet:
              path: /livez
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 500m
              memory: 512Mi
            # Late labels take about 15 bytes of it for each id, and the rest of the volume.
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: state
              mountPath: /state
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 5Gi
