---
- name: certificates | Leave it to one replica, the oldest that is ready, so that there is one authority
  when: __gateway_leaves | length > 0 and __gateway_pods | gateway_issuer == __gateway_pod
  vars:
    __gateway_leaves: "{{ __gateway_routes | gateway_leaves }}"
    __gateway_pods: >-
      {{ query('kubernetes.core.k8s', kind='Pod', label_selector='app.kubernetes.io/name=gateway,app.kubernetes.io/component=server', **__gateway_here) }}
  block:
    - name: certificates | Keep one for each host that brings none
      ansible.builtin.include_role:
        name: rolecall.ops.certificates
      vars:
        certificates_namespace: "{{ cr.metadata.namespace }}"
        certificates_authority: gateway-ca
        certificates_labels: "{{ __gateway_labels }}"
        certificates_duration: "{{ cr.data.certificateDuration }}"
        certificates_leaves: "{{ __gateway_leaves }}"

    - name: certificates | Come back for the renewal
      rolecall.ops.report:
        requeue_after: "{{ certificates_next_change | round(0, 'ceil') | int }}s"
  rescue:
    - name: certificates | Say why there are none, and go on with the other routes
      rolecall.ops.event:
        type: Warning
        reason: CertificatesNotIssued
        message: "{{ ansible_failed_result.msg }}"
