---
- name: Verify
  hosts: localhost
  gather_facts: false
  vars:
    statements: >-
      CREATE TABLE IF NOT EXISTS orders (id INT PRIMARY KEY); REPLACE INTO orders VALUES (7); SELECT id FROM orders; SHOW DATABASES
    client:
      spec:
        volumes: [{name: binding, secret: {secretName: web-shop-connection}}]
        containers:
          - name: client
            image: mysql:8.4.2
            envFrom: [{secretRef: {name: web-shop-connection}}]
            volumeMounts: [{name: binding, mountPath: /binding}]
            command:
              - bash
              - -c
              - MYSQL_PWD=$password mysql -h "$host" -P "$port" -u "$username" --ssl-mode=VERIFY_IDENTITY --ssl-ca=/binding/ca.crt -Ne "$0" "$database"
              - "{{ statements }}"
  tasks:
    - name: Write and read with nothing but the connection Secret
      ansible.builtin.command:
        argv: [kubectl, "--namespace={{ scenario_namespace }}", run, client, --image=mysql:8.4.2, --restart=Never,
               --attach, --rm, --quiet, "--overrides={{ client | to_json }}"]
      register: __client
      changed_when: false
      until: __client.rc == 0 and __client.stdout is truthy  # kube-proxy may not have the Service yet
      retries: 5
      delay: 1

    - name: Assert that the row is there, and that the user sees no other database
      ansible.builtin.assert:
        that: __client.stdout_lines | unique == ['7', 'information_schema', 'performance_schema', 'web_shop']
