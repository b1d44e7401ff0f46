"""Turns recorded results into the words and numbers that people read.

The paper, the terminal and the HTML report all print through this package, so a value looks the
same wherever it appears. Quarto may run it with any Python, so it imports only the standard
library. docs/citing.md describes it for authors.

Start with ``document``, which the Quarto extension calls once for each document:

- ``verification`` refuses stale ledgers, and ``stamps`` refuses outdated figures.
- The package ``guard`` refuses typed results, and ``constants`` reads the design from the code.
- ``shortcodes`` parses a shortcode and prints it, and ``citations`` finds the value that it names.
- ``rounding`` decides a number's digits; ``text`` adds units, and words verdicts and rules.
- ``tables``, ``evidence``, ``attacks`` and ``glossary`` build longer passages from those parts.
- ``results_table`` lays out an author's table of values.
- ``changes`` compares the ledgers with those of an earlier commit.
- ``export`` packs a paper for arXiv, and writes its values as LaTeX macros.
"""
