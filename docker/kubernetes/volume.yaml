# docs/cluster.md says what its storage class must guarantee.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tickwell-worlds
spec:
  storageClassName: shared
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 100Gi}
