"""Programs from conda-forge and Debian, unpacked into a cache that all sandboxes share."""
