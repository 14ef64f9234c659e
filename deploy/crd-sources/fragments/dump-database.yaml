---
description: >-
  The database to load a mysqldump file into, if the file has no USE statement. By default, the one that the file's header names.
type: string
minLength: 1
maxLength: 64
x-kubernetes-validations:
  - rule: "!(self.lowerAscii() in ['mysql', 'sys', 'information_schema', 'performance_schema']) && !self.endsWith(' ')"
    message: name a database that is not one of MySQL's own, with no space at its end
