image_registry: registry.example.invalid
image: "{{ image_registry }}/portal/server"
image_version: ""
image_pull_policy: IfNotPresent
image_pull_secrets: []
proxy_image: "{{ image_registry }}/library/nginx"
proxy_image_version: "1.27"
cache_image: "{{ image_registry }}/library/redis"
cache_image_version: "7.4"
database_image: "{{ image_registry }}/library/postgres"
database_image_version: "16"

hostname: ""
url_prefix: /
service_type: ClusterIP
service_annotations: ""
service_account_annotations: ""
ingress_type: none
ingress_class: ""
ingress_annotations: ""
ingress_tls_secret: ""
ingress_extra_hosts: []
route_termination: edge
network_policy: true

admin_user: admin
admin_email: admin@example.com
admin_password_secret: ""
signing_key_secret: ""
broker_token_secret: ""
database_secret: ""
ca_bundle_secret: ""
ldap_secret: ""
smtp_secret: ""
keep_secrets: false

database_replicas: 1
database_storage: 8Gi
database_storage_class: ""
database_ssl_mode: prefer
database_parameters: {}
database_resources: {}
migrate_from_secret: ""

uploads_persistence: false
uploads_existing_claim: ""
uploads_storage: 20Gi
uploads_storage_class: ""
uploads_access_mode: ReadWriteMany

web_replicas: 2
web_resources: {}
web_extra_env: []
web_node_selector: ""
web_tolerations: ""
web_processes: 4
worker_replicas: 1
worker_resources: {}
worker_extra_env: []
worker_node_selector: ""
worker_tolerations: ""
worker_queues: [{name: default}]
worker_grace_seconds: 300
proxy_resources: {}
cache_resources: {}
cache_memory: 48M
init_resources: {}

node_selector: ""
tolerations: ""
affinity: {}
topology_spread: []
priority_class: ""
pod_annotations: {}
security_context: {}
extra_env: []
extra_volumes: []
extra_volume_mounts: []
extra_settings: []
features: {}
log_level: info
autoscaling: {}
metrics: false
cleanup_schedule: "17 3 * * *"
cleanup_suspended: true
auto_upgrade: true
paused: false
