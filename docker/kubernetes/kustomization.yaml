# Write a file `tokens` here, set the image, etcd's address and the storage class, and then run
# `kubectl apply --kustomize .`
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - nodes.yaml
  - service.yaml
  - volume.yaml

images:
  - name: tickwell
    newTag: 0.1.0

configMapGenerator:
  - name: tickwell-settings
    literals:
      - TICKWELL_ETCD=etcd-0.etcd:2379,etcd-1.etcd:2379,etcd-2.etcd:2379
      - TICKWELL_LOG_FORMAT=json

# Its name follows its contents, so new tokens restart the nodes one by one.
secretGenerator:
  - name: tickwell-tokens
    files:
      - tokens
