---
certificates_namespace: "{{ scenario_namespace }}"
certificates_authority: shop-ca
certificates_labels:
  app.kubernetes.io/instance: shop
certificates_leaves:
  - secret: shop-server
    common_name: shop
    dns_names: [shop.example, "*.shop.example"]
    ip_addresses: [127.0.0.1]
  - secret: shop-client
    common_name: customer
