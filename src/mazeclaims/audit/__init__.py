"""Measures the claims on a suite, judges them, and keeps the ledger.

inventory, results, verdicts, inputs, ledger and drift use the standard library alone, because the
paper's pre-render script imports them with whatever Python it finds.
"""
