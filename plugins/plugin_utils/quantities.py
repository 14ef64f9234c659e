"""Kubernetes quantities, such as 512Mi or 1.5G."""

from __future__ import annotations

import re
from decimal import Decimal

UNITS = {unit: Decimal(1000) ** power for power, unit in enumerate(["m", "", *"kMGTPE"], -1)} | {
    f"{unit}i": Decimal(1024) ** power for power, unit in enumerate("KMGTPE", 1)
}


def quantity(value: str | int) -> Decimal:
    number, unit = re.split(r"(?=[a-zA-Z]*$)", str(value), maxsplit=1)
    return Decimal(number) * UNITS[unit]
