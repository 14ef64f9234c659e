---
# Generated from plugins/filter/redis_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_logins
  short_description: Return the password and ACL entries of the system Secret
  description:
  - Return the password and ACL entries of the system Secret. A user without a password gets `nopass`.
  - The last user in the ACL file is disabled, and its password hash is a checksum of the other lines. Reading it
    back from a node shows which revision of the file that node has.
  positional: _input, users, passwords, now, overlap
  options:
    _input:
      description: The value that is piped in, called `stored` here. The decoded data of the store's system Secret.
      type: dict
      required: true
    users:
      description: The `name` and `rules` of each ACL user.
      type: list
      elements: dict
      required: true
    passwords:
      description: The result of `redis_passwords`.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
    overlap:
      description: For how many seconds an old password keeps working.
      type: float
      required: true
EXAMPLES: 'result: "{{ stored | rolecall.ops.redis_logins(users, passwords, now, overlap) }}"'
RETURN:
  _value:
    description: Return the password and ACL entries of the system Secret.
    type: dict
