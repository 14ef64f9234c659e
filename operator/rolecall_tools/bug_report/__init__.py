"""`rolecall report`: collects all about one resource, masks what is secret, and writes an archive."""
