"""Bounds on what a reader takes in. Each is far above real use."""

FILE_BYTES = 2**32
UNPACKED_BYTES = 2**32  # of a whole archive
ITEM_CHARACTERS = 2**24  # of one JSON object
NESTING = 32  # of one JSON object
MAZE_TOKENS = 2**18  # the wordiest form of the largest grid, with a path through it, is half that
