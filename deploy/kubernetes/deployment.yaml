apiVersion: apps/v1
kind: Deployment
metadata:
  name: skillyard
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: skillyard
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: skillyard
    spec:
      # Longer than --stop-delay and --stop-timeout together.
      terminationGracePeriodSeconds: 85
      automountServiceAccountToken: false
      # They would be variables that start with SKILLYARD_, as settings do.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # The runtime's profiles forbid the user namespaces and mounts that the sandbox is made of.
        # The nodes must allow unprivileged user namespaces too. appArmorProfile needs Kubernetes 1.30.
        seccompProfile:
          type: Unconfined
        appArmorProfile:
          type: Unconfined
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: skillyard
      containers:
        - name: skillyard
          image: skillyard
          envFrom:
            - configMapRef:
                name: skillyard
            - secretRef:
                name: skillyard
          # Named, so that a pod without them does not start on a database or a key of its own.
          env:
            - name: SKILLYARD_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: skillyard, key: SKILLYARD_DATABASE_URL}
            - name: SKILLYARD_SECRET_KEY
              valueFrom:
                secretKeyRef: {name: skillyard, key: SKILLYARD_SECRET_KEY}
          ports:
            - name: http
              containerPort: 8080
          # Nothing is answered until the migrations are done.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 900
          # Patient, because a short outage of the database would take out every pod, and their clear errors with them.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 6
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          # A container gives the server no cgroups to make, so this limit is what bounds all skills together.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /var/lib/skillyard}
            - {name: tmp, mountPath: /tmp}
      # They hold only what a replica can make again, such as skills' packages.
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
