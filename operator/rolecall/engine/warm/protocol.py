"""The messages between the operator, the server and a run.

The operator sends the server one byte and three file descriptors:
- a terminal, which hangs up if the operator dies;
- a socket for the run's output;
- a socket called the channel, on which the fork sends its PID, reads the request, and finally sends its exit code.

So the server never holds a resource's data, and a run does not depend on the server once it has started.
"""

RUN = b"r"
CONTENT = "ROLECALL_CONTENT"  # environment variable: the path of the playbook or role
FAST_MODULES = "ROLECALL_FAST_MODULES"  # environment variable: patterns, separated by spaces
WORKING_FOLDER = "ROLECALL_WORKING_FOLDER"  # environment variable
FALLBACKS = "fallbacks.jsonl"  # a file in the run's folder
