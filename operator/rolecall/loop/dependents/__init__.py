"""Queues a resource when one of its children, or an object that its last run read, changes.

The proxy reports what a run reads and writes (dependencies.py), those kinds are watched (metadata_watches.py), and
each change is routed to the resources that depend on the object (router.py).
"""
