"""The program that backup and restore Jobs run. Data flows through these Jobs, never through the operator."""
