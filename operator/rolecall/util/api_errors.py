"""Makes an error of the Kubernetes API readable where a module has quoted the server's whole JSON answer. Pure."""

import re

# kubernetes.core quotes the Status object, often as the repr of bytes.
_STATUS = re.compile(
    r"""(?:b['"])?\{"kind": ?"Status".*?"message": ?"(.*?)", ?"""
    r"""(?:"(?:reason|details)".*?)?"code": ?\d+\}(?:\\n)?['"]?"""
)
_POLICY = re.compile(
    r'(?:Failed to \w+ object: )?(\w+)[\w.-]* "([^"]+)" is forbidden: '
    r"ValidatingAdmissionPolicy '([^']+)' with binding '[^']+' denied request"
)


def readable(text: str) -> str:
    """Replaces each quoted Status object by its message. A refusal by an admission policy starts with the policy."""
    if '"Status"' not in text:
        return text
    text = _STATUS.sub(lambda found: unescape_quotes(found[1]).rstrip("."), text)
    return _POLICY.sub(r"Admission policy \3 refused \1/\2", text)


def unescape_quotes(text: str) -> str:
    return re.sub(r"\\+([\"'])", r"\1", text)
