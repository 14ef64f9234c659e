---
# Generated from plugins/filter/mysql_database.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_database_view
  short_description: Returns the facts that the steps of roles/mysql_database test, as `database`
  description:
  - Returns the facts that the steps of roles/mysql_database test, as `database`.
  positional: _input, cr, others, passwords, now
  options:
    _input:
      description: The value that is piped in, called `observed` here. The result of the module mysql_database_info.
      type: dict
      required: true
    cr:
      description: The MySQLDatabase.
      type: dict
      required: true
    others:
      description: The MySQLDatabases of the namespace.
      type: list
      elements: dict
      required: true
    passwords:
      description: The result of `mysql_database_passwords`, with the operator's password as `operator`. `logs_in`
        says whether an account without a mark has accepted the wanted one.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ observed | rolecall.ops.mysql_database_view(cr, others, passwords, now) }}"'
RETURN:
  _value:
    description: Returns the facts that the steps of roles/mysql_database test, as `database`.
    type: dict
    contains:
      problem:
        description: The `reason` and `message` of what a person must decide first, or null.
        type: dict
      writable:
        description: The primary accepts writes, and has the replicas that must acknowledge them.
        type: bool
      settled:
        description: The database and the account are as the spec says, and the password works.
        type: bool
      exists:
        description: The database exists.
        type: bool
      collation:
        description: The collation that the spec asks for, or null if it asks for none.
        type: str
      collation_differs:
        description: The database exists, and has another collation.
        type: bool
      has_account:
        description: The account exists.
        type: bool
      owns_account:
        description: The account's mark names this resource, and no other resource has a better claim.
        type: bool
      mark:
        description: The mark that the account should have. `of` names the resource and `database` its database.
          `created` is true if the database did not exist when the mark was written.
        type: dict
      mark_differs:
        description: The account exists, and has no mark or another.
        type: bool
      rights_differ:
        description: The account lacks a privilege on the database, or has one on something else.
        type: bool
      locked:
        description: The account is locked.
        type: bool
      password_is_due:
        description: The account has another password than the wanted one, or an overlap has ended.
        type: bool
      is_rotation:
        description: The account has the password in NAME-connection, so that one gets an overlap. One that was
          set by hand, or came back with a backup, gets none.
        type: bool
      overlap_until:
        description: The Unix time until which the old password works, or null.
        type: int
      why_kept:
        description: Why the deletionPolicy Delete would not drop the database. Empty if it would.
        type: str
