# A node keeps nothing of its own, so it needs no stable name.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tickwell
spec:
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: tickwell}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tickwell}
    spec:
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 7420
        runAsGroup: 7420
        fsGroup: 7420
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: tickwell}
      containers:
        - name: tickwell
          image: tickwell
          envFrom:
            - configMapRef: {name: tickwell-settings}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - {name: TICKWELL_ADVERTISE, value: "$(POD_IP):7420"}
            - {name: TICKWELL_TOKENS, value: /etc/tickwell/tokens}
            - name: TICKWELL_THREADS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
          ports:
            - {name: grpc, containerPort: 7420}
            - {name: http, containerPort: 7421}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          # A node without etcd is not ready, but restarting it would not help.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            initialDelaySeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Until the service has stopped sending it new connections.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: worlds, mountPath: /var/lib/tickwell}
            - {name: tokens, mountPath: /etc/tickwell, readOnly: true}
      volumes:
        - name: worlds
          persistentVolumeClaim: {claimName: tickwell-worlds}
        - name: tokens
          secret: {secretName: tickwell-tokens, defaultMode: 0440}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tickwell
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: tickwell}
