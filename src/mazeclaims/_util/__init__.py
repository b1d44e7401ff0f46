"""Plumbing that every layer uses, and that knows nothing of mazes or claims.

- ``errors``: the exception for bad input. Start here.
- ``storage`` and ``schema``: atomic, versioned files, and tables checked against dataclasses.
- ``archives``: zip files that are the same whenever their content is.
- ``codehash``: a hash of modules with all that they import.
- ``caches`` and ``near_ties``: remembered results, and the close decisions that went into them.
- ``keys``: a cache key for a long sequence.
- ``garbage``: how often Python's garbage collector runs.
- ``resources`` and ``shell``: the machine's cores and memory, and its way of spelling commands.
"""
