"""What a project configures: watches.yaml in Operator SDK's format, rolecall.yaml and ansible.cfg."""
