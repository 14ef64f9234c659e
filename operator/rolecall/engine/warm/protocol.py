"""What the operator, the server and a run say to each other.

The operator sends the server one byte and three descriptors: a terminal, which hangs up if the operator dies, a socket
for the run's output, and a line. On the line the fork gives its process id, reads the request, and in the end gives
its exit code. So the server never holds anything of a resource, and a run needs nothing more from the server.
"""

RUN = b"r"
CONTENT = "ROLECALL_CONTENT"  # in the environment of a request: the path of the playbook or role
FAST_MODULES = "ROLECALL_FAST_MODULES"  # likewise: patterns, separated by spaces
WORKING_FOLDER = "ROLECALL_WORKING_FOLDER"  # likewise
FALLBACKS = "fallbacks.jsonl"  # in a run's folder
