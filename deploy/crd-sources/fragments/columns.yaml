---
# The columns of `kubectl get` that a kind's file can name. Those with priority 1 show only with `-o wide`.
Ready: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
Available: {type: string, jsonPath: '.status.conditions[?(@.type=="Available")].status'}
Reason: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
Version: {type: string, jsonPath: .status.version}
Last-Backup: {type: date, priority: 1, jsonPath: .status.backup.lastGoodTime}
Age: {type: date, jsonPath: .metadata.creationTimestamp}
Message: {type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
Cluster: {type: string, jsonPath: .spec.cluster}
Phase: {type: string, jsonPath: .status.phase}
Size: {type: integer, jsonPath: .status.size}
Location: {type: string, priority: 1, jsonPath: .status.location}
