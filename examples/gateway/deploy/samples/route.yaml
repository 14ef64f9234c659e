---
apiVersion: v1
kind: Pod
metadata:
  name: shop
  labels: {app.kubernetes.io/name: shop}
spec:
  containers: [{name: web, image: "nginx:1.30.0", readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 1}}]
---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec:
  selector: {app.kubernetes.io/name: shop}
  ports: [{port: 80}]
---
apiVersion: examples.rolecall.dev/v1alpha1
kind: Route
metadata: {name: shop}
spec:
  host: shop.example.com
  backend: {service: shop, port: 80}
