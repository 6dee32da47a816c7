# Three nodes and three members of etcd, on one machine, to try failover with.
#
#   docker compose --file compose.cluster.yaml up
#   docker compose --file compose.cluster.yaml exec node1 tickwell nodes
#   docker compose --file compose.cluster.yaml kill node2
name: tickwell-cluster

x-etcd: &etcd
  image: quay.io/coreos/etcd:v3.5.21
  restart: unless-stopped
  networks: [etcd]
x-etcd-settings: &etcd-settings
  ETCD_DATA_DIR: /data
  ETCD_LISTEN_CLIENT_URLS: http://0.0.0.0:2379
  ETCD_LISTEN_PEER_URLS: http://0.0.0.0:2380
  ETCD_INITIAL_CLUSTER: etcd1=http://etcd1:2380,etcd2=http://etcd2:2380,etcd3=http://etcd3:2380
  ETCD_AUTO_COMPACTION_RETENTION: 1h

x-node: &node
  image: tickwell
  pull_policy: never
  depends_on: [etcd1, etcd2, etcd3]
  networks: [default, etcd]
  volumes: ["shared:/var/lib/tickwell"]
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  restart: unless-stopped
x-node-settings: &node-settings
  TICKWELL_ETCD: etcd1:2379,etcd2:2379,etcd3:2379
  TICKWELL_CONFIG: /usr/share/tickwell/worlds/survival.yaml

services:
  etcd1:
    <<: *etcd
    environment:
      <<: *etcd-settings
      ETCD_NAME: etcd1
      ETCD_ADVERTISE_CLIENT_URLS: http://etcd1:2379
      ETCD_INITIAL_ADVERTISE_PEER_URLS: http://etcd1:2380
    volumes: ["etcd1:/data"]
  etcd2:
    <<: *etcd
    environment:
      <<: *etcd-settings
      ETCD_NAME: etcd2
      ETCD_ADVERTISE_CLIENT_URLS: http://etcd2:2379
      ETCD_INITIAL_ADVERTISE_PEER_URLS: http://etcd2:2380
    volumes: ["etcd2:/data"]
  etcd3:
    <<: *etcd
    environment:
      <<: *etcd-settings
      ETCD_NAME: etcd3
      ETCD_ADVERTISE_CLIENT_URLS: http://etcd3:2379
      ETCD_INITIAL_ADVERTISE_PEER_URLS: http://etcd3:2380
    volumes: ["etcd3:/data"]

  node1:
    <<: *node
    build: {context: .., dockerfile: docker/Dockerfile}
    environment: {<<: *node-settings, TICKWELL_ADVERTISE: "node1:7420"}
    ports: ["127.0.0.1:7420:7420", "127.0.0.1:7421:7421"]
  node2:
    <<: *node
    environment: {<<: *node-settings, TICKWELL_ADVERTISE: "node2:7420"}
    ports: ["127.0.0.1:7430:7420", "127.0.0.1:7431:7421"]
  node3:
    <<: *node
    environment: {<<: *node-settings, TICKWELL_ADVERTISE: "node3:7420"}
    ports: ["127.0.0.1:7440:7420", "127.0.0.1:7441:7421"]

networks:
  etcd:
    internal: true

volumes:
  shared:
  etcd1:
  etcd2:
  etcd3:
