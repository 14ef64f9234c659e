"""What runs inside the Jobs that back up and restore. Data flows through here, and never through the operator."""
