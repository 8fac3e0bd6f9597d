# Replicas that answer from the daemon's state, and go on while it restarts. Apply kubernetes.yaml
# first, set the same image here, then: kubectl apply -f deploy/kubernetes-serve.yaml
apiVersion: v1
kind: Service
metadata:
  name: streamsvm-serve
spec:
  selector:
    app.kubernetes.io/name: streamsvm-serve
  ports:
    - name: http
      port: 9465
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: streamsvm-serve
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: streamsvm-serve
  template:
    metadata:
      labels:
        app.kubernetes.io/name: streamsvm-serve
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9465"
    spec:
      # Only the pods of one node can share a ReadWriteOnce volume. With ReadWriteMany, remove this.
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app.kubernetes.io/name: streamsvm
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: streamsvm
          image: streamsvm:0.1.0
          args: [serve, /state/streamsvm, --http, "0.0.0.0:9465"]
          ports:
            - name: http
              containerPort: 9465
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            timeoutSeconds: 5
          # The Service must have stopped sending requests before the port closes.
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            requests:
              cpu: 250m
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: state
              mountPath: /state
              readOnly: true
      volumes:
        - name: state
          persistentVolumeClaim:
            claimName: state-streamsvm-0
