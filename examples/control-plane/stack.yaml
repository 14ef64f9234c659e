apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: plane}
rules:
  - {apiGroups: [rolecall.dev], resources: [apps, etcdclusters], verbs: [get, create, patch, delete]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: plane}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: plane}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plane}
subjects: [{kind: ServiceAccount, name: plane}]
---
apiVersion: rolecall.dev/v1alpha1
kind: Stack
metadata:
  name: plane
spec:
  serviceAccountName: plane
  components:
    - name: etcd
      version: 3.4.23
      resource:
        kind: EtcdCluster
        spec: {size: 3}
    - name: api
      version: 1.33.4
      dependsOn: [etcd]
      timeout: 3m
      resource:
        kind: App
        spec:
          image: registry.k8s.io/kube-apiserver:v${version}
          port: 6443
          command: [kube-apiserver]
          args:
            - --etcd-servers=https://plane-etcd.$(NAMESPACE).svc:2379
            - --etcd-cafile=/etcd/ca.crt
            - --etcd-certfile=/etcd/tls.crt
            - --etcd-keyfile=/etcd/tls.key
            - --cert-dir=/run/certificates
            - --authorization-mode=RBAC
            - --token-auth-file=/keys/tokens.csv
            - --service-account-key-file=/keys/accounts.key
            - --service-account-signing-key-file=/keys/accounts.key
            - --service-account-issuer=https://plane-api
            - --service-cluster-ip-range=10.97.0.0/24
          env: [{name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]
          podTemplate:
            spec:
              containers:
                - name: app
                  readinessProbe: {httpGet: {path: /readyz, port: main, scheme: HTTPS}}
                  volumeMounts: [{name: etcd, mountPath: /etcd}, {name: keys, mountPath: /keys}, {name: run, mountPath: /run/certificates}]
              volumes:
                - {name: etcd, secret: {secretName: plane-etcd-client-tls}}
                - {name: keys, secret: {secretName: plane-keys}}
                - {name: run, emptyDir: {}}
