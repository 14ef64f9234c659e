"""Kubernetes quantities, such as 512Mi or 1.5G."""

from __future__ import annotations

from decimal import Decimal


def quantity(value: str | int) -> Decimal:
    # Imported here because it costs 0.4 s, and stock Ansible loads every filter file in each task that uses a filter.
    from kubernetes.utils import parse_quantity

    return Decimal(parse_quantity(str(value)))
