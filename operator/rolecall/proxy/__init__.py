"""The loopback proxy through which every run reaches Kubernetes.

server.py serves it, and session.py holds one run's state. On the way through, the proxy sets owner references,
refuses takeovers, and records what the run read, so that the loop knows what to watch.
"""
