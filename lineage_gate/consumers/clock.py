"""The present time, where no commit gives one."""

from __future__ import annotations

import os
from datetime import UTC, datetime


def now() -> datetime:
    """Now, or `SOURCE_DATE_EPOCH` when it is set, so that an output can be reproduced."""
    try:
        return datetime.fromtimestamp(int(os.environ["SOURCE_DATE_EPOCH"]), UTC)
    except (KeyError, ValueError, OverflowError, OSError):
        return datetime.now(UTC)


def timestamp() -> str:
    """For an output whose format requires one."""
    return now().strftime("%Y-%m-%dT%H:%M:%SZ")
