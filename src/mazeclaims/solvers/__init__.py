"""Solvers: anything that predicts the next token of a maze prompt. Nothing here needs torch.

Start with ``protocol``, which says what a solver is and which further abilities it may have.

Using any solver:
    ``rollout``: lets a solver write a path, one token at a time.
    ``drafts``: guesses a network's next moves, so that one pass answers many steps.
    ``answer``: ``solve``, which judges that path and shows it.
    ``checked``: a wrapper that validates what a user's model returns.
    ``cached``: a wrapper that keeps a network's answers, in memory and on disk.

Controls, whose algorithm is known, so that a claim can be shown able to fail:
    ``reference``: exact search, depth-limited searches and heuristics.
    ``graphs``: the searches behind those, on many prompts at once.
    ``vote``: a linear vote of single passages, which links no two of them.
    ``probe_controls``: activations whose content is known.

Programs, which write down what we think that a network does:
    ``program``: their base class.
    ``blend``: one program for every model, whose five numbers are fitted to each.
    ``search``, ``shortcut`` and ``charges``: one program each.
"""
