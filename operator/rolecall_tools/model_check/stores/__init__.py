"""One model for each store. A file here names its class as MODEL."""
