---
# Only the oldest ready replica issues certificates, so that there is only one CA.
- name: certificates | Issue certificates if this replica is the issuer
  when: __gateway_leaves | length > 0 and __gateway_pods | gateway_issuer == __gateway_pod
  vars:
    __gateway_leaves: "{{ __gateway_routes | gateway_leaves }}"
    __gateway_pods: >-
      {{ query('kubernetes.core.k8s', kind='Pod', label_selector='app.kubernetes.io/name=gateway,app.kubernetes.io/component=server', **__gateway_namespace) }}
  block:
    - name: certificates | Issue or renew a certificate for each host that has no Secret of its own
      ansible.builtin.include_role:
        name: rolecall.ops.certificates
      vars:
        certificates_namespace: "{{ cr.metadata.namespace }}"
        certificates_authority: gateway-ca
        certificates_labels: "{{ __gateway_labels }}"
        certificates_duration: "{{ cr.data.certificateDuration }}"
        certificates_leaves: "{{ __gateway_leaves }}"

    - name: certificates | Run again at the next renewal
      rolecall.ops.report:
        requeue_after: "{{ certificates_next_change | round(0, 'ceil') | int }}s"
  rescue:
    - name: certificates | Emit an Event, and continue with the other routes
      rolecall.ops.event:
        type: Warning
        reason: CertificatesNotIssued
        message: "{{ ansible_failed_result.msg }}"
