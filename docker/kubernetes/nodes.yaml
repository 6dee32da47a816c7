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
        # For the tokens. Most shared volumes ignore it, hence the init container.
        fsGroup: 7420
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: tickwell}
      initContainers:
        - name: own-volume
          image: tickwell
          # A volume that squashes root refuses this, and must be given to 7420 where it is served.
          command: [sh, -c, 'test "$(stat -c %u /worlds)" = 7420 || chown 7420:7420 /worlds || true']
          securityContext:
            runAsNonRoot: false
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL], add: [CHOWN]}
          volumeMounts:
            - {name: worlds, mountPath: /worlds}
      containers:
        - name: tickwell
          image: tickwell
          envFrom:
            - configMapRef: {name: tickwell-settings}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            # The brackets are for IPv6, and do an IPv4 address no harm.
            - {name: TICKWELL_ADVERTISE, value: "[$(POD_IP)]:7420"}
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
