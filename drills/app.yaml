---
resource: ../molecule/app/resource.yaml
edits:
  - name: configure
    spec: {env: [{name: GREETING, value: hello}]}
  - name: scale
    spec: {replicas: 1}
  - name: remove fields
    spec: {env: null, port: null}
bad:
  - name: an image that does not exist
    spec: {image: "nginx:absent"}
    hold: 5s
