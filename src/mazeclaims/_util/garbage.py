"""Sets Python's garbage collector for the processes that mazeclaims has to itself."""

import gc


def collect_seldom() -> None:
    """Samples and ledgers are many small objects with no cycles, which it would keep visiting."""
    gc.set_threshold(100_000, 20, 20)
