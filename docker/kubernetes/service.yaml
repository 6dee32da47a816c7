apiVersion: v1
kind: Service
metadata:
  name: tickwell
spec:
  selector: {app.kubernetes.io/name: tickwell}
  ports:
    - {name: grpc, port: 7420, targetPort: grpc, appProtocol: grpc}
    - {name: http, port: 7421, targetPort: http}
