"""Comparing with figures as R printed them."""

from decimal import Decimal

import pytest


def printed(*figures):
    """Equal to the last digit shown, give or take one."""
    close = [
        pytest.approx(float(figure), abs=1.5 * 10.0 ** Decimal(figure).as_tuple().exponent)
        for figure in " ".join(figures).split()
    ]
    return close[0] if len(close) == 1 else tuple(close)


def interval(estimate):
    return estimate.value, estimate.low, estimate.high
