"""Audits of models that come in different forms: a run, a bare checkpoint, any network."""

import json
import re

import numpy as np
import pytest
import torch

import mazeclaims as mc
from mazeclaims.models.loading.catalogue import find_checkpoint
from mazeclaims.nn.checkpoint import save_checkpoint


def test_a_runs_folder_is_audited_on_its_own_mazes(command, tmp_path):
    folder = find_checkpoint("stan").parent
    result = command("audit", "--model", folder, "-k", "junction.", "--items", 50, "-n", 0)
    assert re.search(r"junction.dfs +compares several models", result.stdout)
    report = json.loads((tmp_path / "mazeclaims-report/report.json").read_text(encoding="utf-8"))
    assert (report["mazes"]["generator"], list(report["claims"])) == ("dfs", ["junction.prim"])
    assert report["solve_rate"] > 80


class Recurrent(torch.nn.Module):
    """Not a transformer, with dropout and more tokens than the mazes need."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.embed, self.drop = torch.nn.Embedding(64, 8), torch.nn.Dropout()
        self.cell, self.head = torch.nn.GRU(8, 8, batch_first=True), torch.nn.Linear(8, 64)

    def forward(self, ids):
        return self.head(self.cell(self.drop(self.embed(ids)))[0])


def test_the_adapter_reads_the_last_real_token_of_each_prompt():
    model, prompts = Recurrent(), mc.Mazes().take(7)
    batched = mc.CausalModel(model, prefix=[0], batch=4).log_probs(prompts)
    with torch.no_grad():
        alone = [model(torch.tensor([[0, *mc.encode(p)]]))[0, -1].log_softmax(-1) for p in prompts]
    np.testing.assert_allclose(batched, np.array(alone), atol=1e-5)
    with pytest.raises(
        mc.InputError, match=r"logits of shape \(1, \d+, vocabulary\), not \(1, 64\)"
    ):
        mc.CausalModel(lambda ids: model(ids)[:, -1]).log_probs(prompts)


def test_a_model_that_cannot_walk_is_inconclusive():
    report = mc.audit_model(mc.CausalModel(Recurrent()), mc.Mazes(), headline=True, items=40)
    assert report.verdicts["relabel.chain-only"] == "inconclusive"
    assert "inconclusive (needs 90% legal greedy steps" in report.html()
    assert "check its tokeniser" in report.notes[0]
    assert report.solve_rate.value == 0


def test_a_checkpoint_with_no_record_is_audited_on_the_mazes_that_it_solves(command, tmp_path):
    save_checkpoint(tmp_path / "bare.safetensors", mc.load("stan").network, {})
    result = command("audit", "--model", "bare.safetensors", "-k", "junction.prim", "--items", 20)
    assert "its generator is not declared; taking dfs" in result.stdout
    report = json.loads((tmp_path / "mazeclaims-report/report.json").read_bytes())
    assert report["mazes"]["generator"] == "dfs"


def test_a_seed_is_named(command):
    options = "-k", "relabel.baseline", "--items", 20, "-n", 0
    assert (
        "depth-2 (seed 3), on"
        in command("audit", "--model", "depth-2", "--seed", 3, *options).stdout
    )
