app_name: "{{ ansible_operator_meta.name }}"
app_namespace: "{{ ansible_operator_meta.namespace }}"
default_version: 5.4.2
oldest_upgradable_version: 4.0.0
ports: {proxy: 8080, app: 8050, metrics: 9100, database: 5432}
default_resources:
  web: {requests: {cpu: 200m, memory: 512Mi}}
  worker: {requests: {cpu: 200m, memory: 512Mi}}
  proxy: {requests: {cpu: 50m, memory: 64Mi}}
  cache: {requests: {cpu: 50m, memory: 64Mi}}
  init: {requests: {cpu: 50m, memory: 128Mi}}
  database: {requests: {cpu: 100m, memory: 256Mi}}
default_security_context:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
container_security_context:
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
default_features: {search: false, audit_log: false, sign_up: false, webhooks: true, api_tokens: true}
default_queue: {concurrency: 4, timeout: 600, retries: 3}
default_database_parameters: {max_connections: 200, shared_buffers: 128MB, work_mem: 4MB, log_min_duration_statement: 1000}
default_settings:
  debug: false
  session_minutes: 30
  time_zone: UTC
  page_size: 25
  upload_limit_mb: 64
  password_min_length: 12
  login_attempts: 5
  keep_audit_days: 90
  keep_job_days: 14
  secure_cookies: true
  cache_url: unix:///run/cache/cache.sock
  static_root: /var/lib/portal/static
  upload_root: /var/lib/portal/uploads
