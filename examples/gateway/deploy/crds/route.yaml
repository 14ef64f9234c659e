---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: routes.examples.rolecall.dev
  annotations: {rolecall.dev/abilities: tls}
spec:
  group: examples.rolecall.dev
  scope: Namespaced
  names: {kind: Route, plural: routes, singular: route, categories: [rolecall]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Host, type: string, jsonPath: .spec.host}
        - {name: Path, type: string, jsonPath: .spec.path}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Sends the requests for a host and a path to a Service of this namespace.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [host, backend]
              properties:
                host: {type: string, maxLength: 253, description: A name such as shop.example.com or *.example.com.}
                path: {type: string, maxLength: 500, default: /, description: The path prefix to match. The longest match wins.}
                backend:
                  description: Where the requests go.
                  type: object
                  required: [service, port]
                  properties:
                    service: {type: string, maxLength: 63, description: The name of a Service that has a cluster IP.}
                    port: {type: integer, minimum: 1, maximum: 65535, description: A port of that Service.}
                tls:
                  description: Serves the route over HTTPS, and redirects HTTP. If it is empty, the gateway's CA issues the certificate.
                  type: object
                  properties:
                    secretName: {type: string, pattern: '^[a-z0-9][a-z0-9.-]{0,252}$', description: A Secret with tls.crt and tls.key.}
            status:
              type: object
              default: {observedGeneration: -1}
              x-kubernetes-preserve-unknown-fields: true
