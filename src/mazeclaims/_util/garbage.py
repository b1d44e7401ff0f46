"""Sets Python's garbage collector for the processes that mazeclaims has to itself."""

import gc


def collect_seldom() -> None:
    """Make Python's garbage collector run less often in this process.

    Samples and ledgers are many small objects with no cycles, which it would keep visiting in vain.
    """
    gc.set_threshold(100_000, 20, 20)
