import sys

from scripts import field_reference
from scripts.crds import outputs
from scripts.crds.sources import SourceError

try:
    wanted = outputs.generated()
except SourceError as error:
    sys.exit(str(error))
for path in outputs.generated_crds() - wanted.keys():
    path.unlink()
for path, text in wanted.items():
    path.write_text(text)
for path, text in field_reference.pages().items():
    path.write_text(text)
