import sys

from scripts.filter_docs import outputs
from scripts.filter_docs.docstrings import DocsError

try:
    wanted = outputs.generated()
except DocsError as error:
    sys.exit(str(error))
for path in outputs.committed() - wanted.keys():
    path.unlink()
for path, text in wanted.items():
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
