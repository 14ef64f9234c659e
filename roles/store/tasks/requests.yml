---
# Accepts, refuses or ends the restart and the failover that annotations ask for. The store's own steps carry them out,
# from the next run on. This must come after store_health is set, and before the report.
- name: requests | Follow the requests
  block:
    - name: requests | Keep their state, which writing the record would change
      ansible.builtin.set_fact:
        __store_requests: "{{ store_requests }}"

    - name: requests | Write it to the record, so that each request is carried out once
      ansible.builtin.include_tasks: remember.yml
      when: __store_requests.record != store_record.requests | default(none)
      vars:
        store_changes: {requests: "{{ __store_requests.record }}"}

    - name: requests | Answer in status.requests
      rolecall.ops.report:
        status: {requests: "{{ __store_requests.status }}"}

    - name: requests | Emit an Event for each new phase
      rolecall.ops.event:
        type: "{{ item.type }}"
        reason: "{{ item.reason }}"
        message: "{{ item.message }}"
      loop: "{{ __store_requests.events }}"

    - name: requests | Report the store as not Ready while a request runs
      ansible.builtin.set_fact:
        store_health: "{{ store_health | combine(__store_requests.health) }}"

    - name: requests | Annotate the pods that must restart
      kubernetes.core.k8s:
        state: patched
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ __store_requests.pod_patches }}"
        merge_type: [merge]
      when: __store_requests.pod_patches | length > 0
  rescue:
    - name: requests | Continue, and fail at the end of the run
      ansible.builtin.import_tasks: defer_failure.yml
