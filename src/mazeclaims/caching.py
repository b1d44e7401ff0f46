"""Where to keep what only saves time, and may be deleted at any moment."""

import os
from pathlib import Path


def cache_folder() -> Path | None:
    """None if it cannot be written to: a read-only home only makes things slower."""
    from platformdirs import user_cache_path  # here, since the paper's render lacks it

    folder = Path(os.environ.get("MAZECLAIMS_CACHE") or user_cache_path("mazeclaims"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder.resolve() if os.access(folder, os.W_OK) else None
