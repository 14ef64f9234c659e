"""The text that is shown in place of a Secret's value."""

import re

MASK = "********"
WHOLE_MASK = re.compile(rf"(?<!\*){re.escape(MASK)}(?!\*)")  # exactly the mask, and not a longer row of asterisks
