---
certificates_labels: {}
certificates_duration: 2160h
certificates_authority_duration: 87600h
certificates_overlap: 24h
certificates_retain: true
certificates_hold: false
