"""The prim model under other numberings of its tokens."""

import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

import mazeclaims as mc
from mazeclaims.mazes.tokens.spec import TokeniserSpec
from mazeclaims.mazes.tokens.tokenisers import Tokeniser, modular, rasterized, read_vocabulary
from mazeclaims.mazes.tokens.vocabulary import PADDING, TOKENS
from mazeclaims.models.batches import make_batches
from mazeclaims.models.loading.tokeniser_check import check_tokeniser

OURS = TOKENS[:36]
PROMPTS = [replace(p, path=p.path[: n % 4]) for n, p in enumerate(mc.Mazes().take(12))]


@cache
def prims_network():
    return mc.load("prim").module


@cache
def prims_logits(ids):
    """Under whichever tokeniser fits, the trials come to the same rows in our ids."""
    return prims_network()(torch.tensor([ids]))[0]


def renumbered(tokens, start=0, pad=0):
    """Return prim as a function that uses the ids of ``tokens``.

    It answers properly only after ``start`` start tokens, and only if padded to ``pad`` tokens.
    """
    theirs = torch.tensor([tokens.index(text) for text in OURS])
    ours = torch.zeros(len(tokens), dtype=torch.long).index_put((theirs,), torch.arange(36))

    def row(ids):
        logits = torch.full((len(ids), len(tokens)), -50.0)
        skipped = start + int((ours[ids] == PADDING).int().cumprod(0).sum())
        if len(ids) >= pad and skipped < len(ids):
            logits[skipped:, theirs] = prims_logits(tuple(ours[ids][skipped:].tolist()))
        return logits

    return lambda ids: torch.stack(list(map(row, ids)))


KINDS = {
    "rasterized": (rasterized(5),),
    "modular": (modular(),),
    "uniform,start": (OURS, 1),
    "rasterized,start=36": ((*rasterized(5), "<s>"), 1),
    "rasterized,size=5": ((*rasterized(5), *[""] * 28),),
}


@pytest.mark.parametrize("kind", [*KINDS, "uniform,start,pad=140"])
def test_the_answers_are_the_native_ones(kind):
    model = renumbered(*KINDS.get(kind, (OURS, 1, 140)))
    found = mc.CausalModel(model, tokeniser=kind).log_probs(PROMPTS)
    wanted = mc.load("prim").log_probs(PROMPTS)
    np.testing.assert_allclose(np.exp(found[:, :36]), np.exp(wanted), atol=1e-4)
    np.testing.assert_allclose(np.exp(found).sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_an_audit_stops_and_names_the_tokeniser_that_fits(kind):
    model = mc.CausalModel(renumbered(*KINDS[kind]))
    with pytest.raises(mc.InputError, match="give it the tokeniser") as refusal:
        mc.audit_model(model, mc.Mazes(), headline=True, items=20)
    named = re.search("'(.*)'", str(refusal.value))[1]
    assert named.partition(",start")[0] == kind.partition(",start")[0]
    assert ("start" in named) == ("start" in kind)
    assert check_tokeniser("it", mc.load(model, tokeniser=named), mc.Mazes()) == []


def test_load_and_the_lab_check_the_tokeniser_too():
    model = mc.CausalModel(renumbered(*KINDS["rasterized"]))
    for function in (mc.load, mc.lab.junction):
        with pytest.raises(mc.InputError, match="give it the tokeniser 'rasterized'"):
            function(model)


def test_a_model_that_no_tokeniser_fits_gets_a_note():
    model = mc.CausalModel(lambda ids: torch.zeros(*ids.shape, 36))
    (note,) = check_tokeniser("it", model, mc.Mazes())
    assert "only 0% legal moves" in note


SAVED = {
    "lines": lambda tokens: "\r\n".join(tokens),
    "spaces in cells": lambda tokens: "\n".join(tokens).replace(",", ", ").lower(),
    "json list": json.dumps,
    "json table": lambda tokens: json.dumps(dict(sorted((t, n) for n, t in enumerate(tokens)))),
    "tokenizer.json": lambda tokens: json.dumps(
        {
            "added_tokens": [{"id": 0, "content": tokens[0]}],
            "model": {"vocab": {t: n for n, t in enumerate(tokens) if n}},
        }
    ),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_users_own_list_of_tokens_is_read_in_every_form(saved, tmp_path):
    tokens, file = ("<s>", *OURS[::-1]), tmp_path / "my, tokens"
    file.write_text(SAVED[saved](tokens), encoding="utf-16")
    row = Tokeniser(TokeniserSpec.parse(f"{file},start=<s>"), 37).prompt_ids(PROMPTS[0])
    assert [tokens[token] for token in row] == ["<s>", *(OURS[n] for n in mc.encode(PROMPTS[0]))]


def positions(prompt, tokeniser):
    (batch,) = make_batches([replace(prompt, slots=prompt.slots or tuple(range(25)))], tokeniser)
    return batch.ids_and_positions()[1][0].tolist()


def test_unknown_tokens_are_not_summed_before_the_greedy_choice():
    shares = np.zeros((3, 136))
    shares[:, 20], shares[:, 21] = (0.3, 0.8, 0.3), (0.1, 0.1, 0.1)
    shares[0, 36:], shares[1, 36:], shares[2, 99] = 0.006, 0.001, 0.6
    with np.errstate(divide="ignore"):
        answers = np.exp(
            Tokeniser(TokeniserSpec("rasterized", 5), 136).to_standard_columns(np.log(shares), 5)
        )
    best = TOKENS.index(rasterized(5)[20])
    assert answers.argmax(axis=1).tolist() == [best, best, PADDING]
    assert answers[1:, PADDING] == pytest.approx([0.1, 0.6])
    assert answers.sum(axis=1) == pytest.approx(1)


def test_a_gap_in_the_list_moves_nothing_under_left_padding():
    whole, tokeniser = PROMPTS[0], Tokeniser(TokeniserSpec(start="0", pad=120), 36)
    cut = replace(whole, edges=whole.edges[1:], slots=tuple(range(1, 25)))
    places = positions(whole, tokeniser)
    assert places == list(range(120))
    assert positions(cut, tokeniser) == places[:16] + places[20:]


@pytest.mark.parametrize(
    ("tokeniser", "cause"),
    [
        ("rasterised", "write uniform, rasterized, modular, indexed or a file"),
        ("uniform,strat", "then any of ,size=N ,start ,pad=N"),
        ("uniform,size=5", "size goes with rasterized"),
        ("rasterized,size=99", "from 2 to 50"),
        ("modular", "4,096 tokens, but the model 36"),
        ("uniform,start=36", "no token or id"),
        ("uniform,pad=300", "more than the model's 200 positions"),
    ],
)
def test_a_tokeniser_that_cannot_work_is_refused(tokeniser, cause):
    with pytest.raises(mc.InputError, match=cause):
        Tokeniser(TokeniserSpec.parse(tokeniser), 36, 200)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n".join(OURS[1:]), "no token <ADJLIST_START>"),
        ("\n".join([*OURS[:-1], "(0,0)"]), r"lists \(0,0\) twice"),
        ('["a", 1]', "each token must be text"),
        ('{"a": 0, "b": 0}', "the same id"),
        ('["a", ', "not a list of tokens"),
    ],
)
def test_a_list_of_tokens_that_cannot_work_is_refused(content, cause, tmp_path):
    (tmp_path / "tokens").write_text(content)
    with pytest.raises(mc.InputError, match=cause):
        Tokeniser(TokeniserSpec.parse(str(tmp_path / "tokens")), 36)


def test_a_grid_beyond_the_vocabulary_is_named():
    with pytest.raises(mc.InputError, match=r"is 6x6.*reads 5x5"):
        mc.audit_model(mc.CausalModel(mc.load("prim").module), mc.Mazes(size=6), items=20)


def test_plain_text_is_read_in_order(tmp_path):
    (tmp_path / "tokens").write_text(" ".join(OURS))
    assert read_vocabulary(tmp_path / "tokens") == OURS
