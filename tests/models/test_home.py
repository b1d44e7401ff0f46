"""The mazes of a model that does not declare them, and what a .zanj file declares."""

import pytest
import torch

import mazeclaims as mc
from mazeclaims.mazes.descriptions import Description
from mazeclaims.mazes.tokenisers import rasterized
from mazeclaims.mazes.vocabulary import TOKENS
from mazeclaims.models import zanj_settings
from mazeclaims.models.home import find_size
from mazeclaims.nn.checkpoint import save_checkpoint


@pytest.mark.parametrize(("name", "generator"), [("stan", "dfs"), ("prim", "prim")])
def test_each_generator_is_tried_and_the_choice_is_said(name, generator, tmp_path, capsys):
    save_checkpoint(file := tmp_path / "bare.safetensors", mc.load(name).network, {})
    assert mc.load(file).mazes == mc.Mazes(generator)
    assert f"not declared; taking {generator}" in capsys.readouterr().err
    assert mc.load(file, generator="wilson").mazes == mc.Mazes("wilson")
    assert capsys.readouterr().err == ""


def test_a_padded_vocabulary_is_not_taken_for_a_larger_grid():
    network = mc.load("prim").network

    def padded(ids):
        logits = network(ids.clamp(max=35)[:, : network.config.context])
        return torch.nn.functional.pad(logits, (0, 28), value=-50.0)

    size, note = find_size(mc.CausalModel(padded))
    assert size == 5 and "taking 5x5" in note


def data(maker="gen_dfs", size=6, **more):
    return {"grid_n": size, "maze_ctor": {"__name__": maker}, **more}


def collection(*members):
    return {"maze_dataset_configs": members}


@pytest.mark.parametrize(
    ("stored", "generator", "size", "remark"),
    [
        (data("gen_wilson"), "wilson", 6, ""),
        (data(maze_ctor_kwargs={"do_forks": True, "accessible_cells": None}), "dfs", 6, ""),
        (data(maze_ctor_kwargs={"randomized_stack": True}), "prim", 6, ""),
        (data(maze_ctor_kwargs={"do_forks": False}), None, 6, "gen_dfs(do_forks=False)"),
        (data(maze_ctor_kwargs={"accessible_cells": 20}), None, 6, "accessible_cells=20"),
        (data("gen_percolation"), None, 6, "gen_percolation"),
        (data(applied_filters=[{"name": "path_length"}]), "dfs", 6, "chosen by path_length"),
        (data(applied_filters=[{"name": "collect_generation_meta"}]), "dfs", 6, ""),
        (collection(data(size=3), data(size=7), data("gen_kruskal", 8)), "dfs", 7, "collection"),
        (collection(data("gen_prim", 5, n_mazes=9), data(n_mazes=1)), "prim", 5, "collection"),
        (collection(data("gen_kruskal")), None, 6, "gen_kruskal"),
    ],
)
def test_the_mazes_that_a_zanj_file_declares(stored, generator, size, remark):
    declared = zanj_settings.mazes({"dataset_cfg": stored})
    assert (declared.generator, declared.size) == (generator, size)
    said = declared.note if generator else declared.lacking
    assert remark in said and bool(said) == bool(remark)


def part(kind, **settings):
    return {"__format__": f"{kind}(SerializableDataclass)", **settings}


def modular(**parts):
    return {"maze_tokenizer": {"prompt_sequencer": part("AOTP", **parts)}}


def legacy(mode, size=None):
    return {"maze_tokenizer": {"tokenization_mode": mode, "max_grid_size": size}}


@pytest.mark.parametrize(
    ("config", "tokeniser"),
    [
        (legacy("AOTP_UT_uniform", 20), "uniform,start"),
        (legacy("AOTP_UT_rasterized", 20), "rasterized,size=20,start"),
        (modular(coord_tokenizer=part("UT")), "modular,start"),
        ({"dataset_cfg": {"token_arr": TOKENS[:47]}}, "uniform,start"),
        ({"dataset_cfg": {"token_arr": rasterized(6)}}, "rasterized,size=6,start"),
    ],
)
def test_the_tokeniser_that_a_zanj_file_declares(config, tokeniser):
    assert str(zanj_settings.tokeniser(config, None)) == tokeniser


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (legacy("AOTP_CTT_indexed"), "each cell one token"),
        (modular(coord_tokenizer=part("CTT")), "uses CTT"),
        (modular(path=part("StepSequence", step_tokenizers=[part("Cardinal")])), "uses Cardinal"),
        (modular(edges=part("AdjListCoord", subset=part("ConnectionEdges", walls=True))), "walls"),
    ],
)
def test_another_form_of_maze_is_refused_whatever_ids_are_named(config, cause):
    with pytest.raises(mc.InputError, match=cause):
        zanj_settings.tokeniser(config, Description("modular"))


def test_an_unknown_order_of_tokens_must_be_named():
    config = {"dataset_cfg": {"token_arr": TOKENS[:36][::-1]}}
    with pytest.raises(mc.InputError, match="token_arr"):
        zanj_settings.tokeniser(config, None)
    assert zanj_settings.tokeniser(config, Description("mine")) == Description("mine")
