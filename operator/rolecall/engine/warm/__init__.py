"""The warm engine: a server imports Ansible once, and forks a fresh process for each run. See docs/internals/engine.md.

In the operator:
- pool.py decides whether a run can be warm, using supported_versions.py, and keeps the servers.
- launcher.py starts a server and asks it for a fork, and forked_run.py follows that.
- protocol.py describes their messages.

In the server and its forks, and never in the operator:
- server.py is the main loop. Start here.
- preload.py imports Ansible and the plugins. change_detection.py notices when those files are edited.
- fork.py runs ansible-playbook in a fork, and this_run.py holds that run's state.
- speedups/ patches the slow parts of Ansible. api.py hides the differences between Ansible's versions.
- cache.py, parse_cache.py and template_cache.py keep parsed YAML and compiled templates between runs.
- module_process.py, in_process_queue.py, plain_data.py and plugin_overrides.py support preloading and the speed-ups.
"""
