"""watches.yaml: which content runs for which kind. The format is Operator SDK's."""
