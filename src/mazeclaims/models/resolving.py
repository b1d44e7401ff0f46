"""Loads the models of a suite that are no checkpoints of ours, and says which weights they have."""

import hashlib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from mazeclaims.foreign import find_foreign
from mazeclaims.models.loading import load
from mazeclaims.storage import sha256
from mazeclaims.suites import Model, Suite

HEADLINE_ITEMS = 1000


def _module(solver: Any) -> Any:
    """The solver's torch module, if it shows one."""
    return solver.decoder.module if hasattr(solver, "decoder") else getattr(solver, "model", None)


def resolved(suite: Suite, device: str | None = None) -> Suite:
    """Done before measuring, so that no claim's fingerprint holds the adapters' code.

    Without a device, our checkpoints run on the CPU, and other models wherever they are.
    """
    if device:
        from mazeclaims.nn.devices import available  # which needs torch

        available(device)

    @cache  # a model may play several roles
    def loaded(model: Model) -> Model:
        if not model.checkpoint and model.solver is None:
            model = replace(model, solver=load(model.source, tokeniser=model.tokeniser))
        if device and hasattr(module := _module(model.solver), "to"):
            module.to(device)
        return replace(model, device=device) if device else model

    roles = {role: tuple(map(loaded, models)) for role, models in suite.roles.items()}
    return replace(suite, roles=roles)


def for_headline(suite: Suite) -> Suite:
    """Other libraries' models lack our kernels and our reuse of lists, so they get fewer items."""
    hooked = any(hasattr(m.solver, "decoder") for models in suite.roles.values() for m in models)
    if hooked and suite.items is None and suite.ledger is None:
        return replace(suite, items=HEADLINE_ITEMS)
    return suite


def _hash_in_memory(solver: Any) -> dict[str, str]:
    if not hasattr(module := _module(solver), "state_dict"):
        return {}
    hashed = hashlib.sha256()
    for name, tensor in sorted(module.state_dict().items()):
        hashed.update(name.encode() + tensor.detach().cpu().double().numpy().tobytes())
    return {"in memory": hashed.hexdigest()}


def weight_hashes(model: Model) -> dict[str, str]:
    """SHA-256 by file. Empty for a solver whose weights cannot be seen."""
    if model.checkpoint:
        return {model.checkpoint.name: sha256(model.checkpoint)}
    if model.content and (found := find_foreign(Path(model.source))):
        return {file.name: sha256(file) for file in found.weights()}
    return _hash_in_memory(model.solver)
