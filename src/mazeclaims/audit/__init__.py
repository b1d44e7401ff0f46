"""The machinery of a paper that tests itself. It knows nothing of mazes or of torch.

Only what runs a test needs NumPy: claiming, finding, measure, pooling and summary. The rest uses
the standard library alone, because the paper's render imports it with whatever Python it finds.
"""
