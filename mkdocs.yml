# `mkdocs serve` shows the manual, and `mkdocs build --strict` fails on a broken link or anchor.
# A page names a file outside docs/ by its path in backticks, because the site cannot link to it.
site_name: rolecall
site_description: A Kubernetes operator whose logic is Ansible roles
site_dir: .rolecall/site
theme:
  name: readthedocs

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Overview: index.md
  - Start:
      - Tutorial: start/tutorial.md
      - The sandbox: start/sandbox.md
      - Migrating from Operator SDK: start/migrating.md
  - Operate:
      - Deploying: operate/deploying.md
      - A production install: operate/production.md
      - On call: operate/on-call.md
      - Everyday commands: operate/chores.md
      - Backups: operate/backups.md
      - Restores: operate/restores.md
      - Change a bundled runbook: operate/change-a-runbook.md
      - Overlays: operate/overlays.md
      - Autoscaling: operate/autoscaling.md
      - Hooks: operate/hooks.md
      - Labels and annotations: operate/labels.md
      - Other controllers: operate/cooperation.md
      - Security: operate/security.md
  - Kinds:
      - Redis: kinds/redis-replication.md
      - RedisCluster: kinds/redis.md
      - EtcdCluster: kinds/etcd.md
      - MySQLCluster: kinds/mysql.md
      - Monitoring MySQL: kinds/mysql-monitoring.md
      - MySQLDatabase: kinds/mysql-database.md
      - What all stores share: kinds/stores.md
      - App: kinds/app.md
      - Prometheus: kinds/prometheus.md
      - Helm charts: kinds/helm.md
      - Stack: kinds/stack.md
      - Gateway example: kinds/gateway.md
  - Write roles:
      - Writing a role: write-roles/roles.md
      - Checks between runs: write-roles/checks.md
      - A store's runbook: write-roles/stores.md
      - Giving a kind commands: write-roles/commands.md
      - Checking a runbook: write-roles/check.md
      - Drills: write-roles/drill.md
      - Certificates: write-roles/certificates.md
  - Reference:
      - Support: reference/support.md
      - Commands: reference/commands.md
      - watches.yaml: reference/watches.md
      - Status: reference/status.md
      - What the modules refuse: reference/refusals.md
      - Metrics: reference/metrics.md
      - The backup format: reference/backup-format.md
      - Views:
          - etcd: reference/views/etcd.md
          - mysql: reference/views/mysql.md
          - mysql_database: reference/views/mysql_database.md
          - redis: reference/views/redis.md
          - redis_replication: reference/views/redis_replication.md
          - redis_restore: reference/views/redis_restore.md
          - mysql_restore: reference/views/mysql_restore.md
      - Fields:
          - App: reference/fields/app.md
          - ChartRelease: reference/fields/chartrelease.md
          - EtcdBackup: reference/fields/etcdbackup.md
          - EtcdBackupVolume: reference/fields/etcdbackupvolume.md
          - EtcdCluster: reference/fields/etcdcluster.md
          - EtcdRestore: reference/fields/etcdrestore.md
          - MySQLCluster: reference/fields/mysqlcluster.md
          - MySQLDatabase: reference/fields/mysqldatabase.md
          - Prometheus: reference/fields/prometheus.md
          - Redis: reference/fields/redis.md
          - RedisBackup: reference/fields/redisbackup.md
          - RedisBackupVolume: reference/fields/redisbackupvolume.md
          - RedisCluster: reference/fields/rediscluster.md
          - RedisRestore: reference/fields/redisrestore.md
          - MySQLBackup: reference/fields/mysqlbackup.md
          - MySQLBackupVolume: reference/fields/mysqlbackupvolume.md
          - MySQLRestore: reference/fields/mysqlrestore.md
          - Stack: reference/fields/stack.md
  - Internals:
      - Architecture: internals/architecture.md
      - Testing: internals/testing.md
      - Add a store: internals/new-store.md
      - Releasing: internals/releasing.md
      - The warm engine: internals/engine.md
      - Performance: internals/performance.md
      - Reliability: internals/reliability.md
