"""The control loop: watches resources, queues them, and reconciles each by running its role."""
