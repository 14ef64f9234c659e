---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Commit through the primary's Service, and read through that of the replicas
      kubernetes.core.k8s_exec:
        namespace: "{{ scenario_namespace }}"
        pod: shop-mysql-0-0
        container: server
        command: >-
          bash -ec 'client="mysql --defaults-file=/var/run/mysqld/client.cnf --port=3306 -BN";
          $client -h shop -e "CREATE DATABASE IF NOT EXISTS shop; CREATE TABLE IF NOT EXISTS shop.orders (id INT PRIMARY KEY);
          REPLACE INTO shop.orders VALUES (42)";
          $client -h shop-replicas -e "SELECT id, @@read_only FROM shop.orders"'
      register: client
      changed_when: true
      until: client.stdout | default('') | split == ['42', '1']
      retries: 10
      delay: 1
