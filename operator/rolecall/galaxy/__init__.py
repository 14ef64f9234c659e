"""Ansible collections: which ones a project uses, which ones its image will contain, and which ones a run may load.

Everything is read from files, without importing Ansible. There are four entry points:

- checking.py is `rolecall check`, which finds plugins that the image will lack. Start here.
- compatibility.py finds collections that do not work on a watch's ansible-core.
- visibility.py hides collections from local runs if the image will lack them.
- hints.py adds a hint to Ansible's error about a missing plugin.

content.py and expressions.py list the plugins that the roles use, and plugins.py looks each one up. image.py predicts
the image's collections from requirements.py and installed.py. The other files are small readers and parsers.
"""
