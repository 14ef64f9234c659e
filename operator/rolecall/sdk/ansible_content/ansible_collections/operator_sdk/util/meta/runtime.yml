---
# rolecall's implementation of operator_sdk.util. A copy of that collection on the collections path takes precedence.
requires_ansible: ">=2.18.0"
