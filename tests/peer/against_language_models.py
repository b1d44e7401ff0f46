"""Language models of transformers score a move as their own tokenizer would write it.

Each model is tiny, and is built here. Run by `nox -s lens`.
"""

import json
import re
import shlex
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

import mazeclaims as mc
from mazeclaims.cli import main
from mazeclaims.experiments.algorithm.reach import two_target_accuracy
from mazeclaims.mazes.lattice import cells
from mazeclaims.mazes.tokens.encoding import to_text
from mazeclaims.mazes.tokens.tokenisers import indexed
from mazeclaims.mazes.tokens.vocabulary import CELL_OF, ID_OF, PADDING, PATH_END, TOKENS
from mazeclaims.models.loading.find import find_model
from mazeclaims.models.text.template import Template

ROOT = Path(__file__).parents[2]
PROMPTS = [replace(p, path=p.path[:n]) for n, p in enumerate(mc.Mazes(size=4).take(3))]
CHAT = "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}<s>assistant\n"
SETTINGS = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 16,
    "initializer_range": 0.2,
    **dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id")),
}


@pytest.fixture(autouse=True)
def own_folders(monkeypatch, tmp_path):
    monkeypatch.setenv("MAZECLAIMS_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@cache
def byte_pairs(chat=None):
    """Return a tokenizer that has learnt to merge across a move's edges, as in " (" and ")."."""
    pairs = Tokenizer(models.BPE())
    pairs.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    pairs.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        special_tokens=["<s>", "</s>"], initial_alphabet=pre_tokenizers.ByteLevel.alphabet()
    )
    pairs.train_from_iterator(["".join(Template().texts(PROMPTS[2])) + "."], trainer)
    pairs.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)]
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=pairs, eos_token="</s>", chat_template=chat
    )


def tiny(kind="llama", width=None, **settings):
    torch.manual_seed(0)
    settings = SETTINGS | {"vocab_size": width or len(byte_pairs())} | settings
    config = transformers.AutoConfig.for_model(kind, **settings)
    return transformers.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)


def probability(module, ids, given):
    """Return the probability of all but the first ``given`` tokens, from one plain pass."""
    steps = module(torch.tensor([ids])).logits[0, given - 1 : -1].double().softmax(-1)
    return steps[range(len(steps)), ids[given:]].prod().item()


@pytest.mark.parametrize(
    ("kind", "settings", "packs"),
    [
        ("llama", {}, True),
        ("gpt2", {}, True),
        ("qwen2", {}, True),
        ("mistral", {"sliding_window": 40}, False),
        ("bloom", {}, False),  # its positions are distances in the row
    ],
)
@pytest.mark.parametrize("cached", [False, True])
def test_a_move_has_the_probability_of_the_whole_texts_that_hold_it(kind, settings, packs, cached):
    module, tokenizer = tiny(kind, **settings), byte_pairs()
    model = mc.load((module, tokenizer))
    model = model.with_kv_cache() if cached else model
    model.log_probs([replace(prompt, target=(0, 0)) for prompt in PROMPTS if cached] + PROMPTS[:1])
    found = np.exp(model.log_probs(PROMPTS))
    assert set(model.packs.values()) == {packs}

    def ids(text):
        return tokenizer.encode(text)[:-1]

    for prompt, shares in zip(PROMPTS, found, strict=True):
        # The text's last token, " " or ")", merges with what follows, and counts with the move.
        text = model.text(prompt)
        given, move = len(ids(text)) - 1, " -> (2,3)" if prompt.path else "(2,3)"
        assert len(ids(text + move + ".")) == len(ids(text + move))
        wanted = sum(probability(module, ids(text + move + end), given) for end in ("", "."))
        assert shares[ID_OF[2, 3]] == pytest.approx(wanted, rel=1e-3, abs=0)


def test_a_path_ends_by_any_closing_text_or_the_end_token():
    module, tokenizer = tiny(), byte_pairs()
    model = mc.load((module, tokenizer))
    text, (found,) = model.text(PROMPTS[2]), model.log_probs(PROMPTS[2:])
    given = len(tokenizer.encode(text)) - 2
    ends = [tokenizer.encode(text + end)[:-1] for end in (".", "\n", "</s>")]
    wanted = sum(probability(module, ids, given) for ids in ends)
    # Other text outweighs every move of a random model, and its best token does so alone.
    assert found.argmax() == PADDING
    assert np.exp(found[PATH_END]) == pytest.approx(wanted, rel=1e-3)
    assert np.exp(found).sum() == pytest.approx(1, abs=1e-4)


def test_a_chat_model_gets_the_question_as_a_message_and_no_second_start_token():
    model = mc.load((tiny(), byte_pairs(CHAT)))
    text = model.text(PROMPTS[1])
    assert re.fullmatch(
        r"<s>user\nIn a maze.*\.</s><s>assistant\n?The path is: \(\d,\d\)", text, re.S
    )
    assert model.writer.write(PROMPTS[1]).ids.count(0) == 2


def test_a_chat_template_cannot_reach_python():
    with pytest.raises(mc.InputError, match="the chat template raised SecurityError"):
        mc.load((tiny(), byte_pairs(CHAT + "{{ messages.__class__.__name__ }}")))


def words():
    """Return a tokenizer that has one token for each of ours."""
    table = Tokenizer(models.WordLevel({t: n for n, t in enumerate(TOKENS[:36])}, "<PADDING>"))
    table.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=table, unk_token="<PADDING>")


def documented_template(name):
    page = (ROOT / "docs/text-models.md").read_text(encoding="utf-8")
    (content,) = re.findall(rf"```toml\n(# {name}\n.*?)```", page, re.S)
    Path(name).write_text(content, encoding="utf-8")
    return name


@pytest.mark.parametrize("name", ["prim", "terry"])
def test_a_shipped_network_behind_a_template_gives_its_native_results(name):
    native = mc.load(name)
    pair = mc.to_hugging_face(native), words()
    model = mc.load(pair, tokeniser=documented_template("tokens.toml"))
    prompts = [replace(p, path=p.path[: n % 4]) for n, p in enumerate(native.mazes.take(12))]
    found, wanted = model.log_probs(prompts), native.log_probs(prompts)
    moves = [PATH_END, *range(11, 36)]
    np.testing.assert_allclose(found[:, moves], wanted[:, moves], atol=5e-3)
    subjects = (mc.Subject(native.mazes, each, 20) for each in (model, native))
    found, wanted = (two_target_accuracy(subject, [5, 6]).value for subject in subjects)
    assert 50 < found == wanted < 100


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no token for 'In' in the template"),
        ('between_cells = "\\n"', "cannot be told apart"),
    ],
)
def test_a_template_that_the_tokenizer_cannot_write_is_refused(content, cause):
    Path("own.toml").write_text(content)
    with pytest.raises(mc.InputError, match=cause):
        mc.load((tiny(), byte_pairs() if content else words()), tokeniser="own.toml")


def test_a_model_without_its_own_tokenizer_is_refused():
    with pytest.raises(mc.InputError, match="needs the model's own tokenizer"):
        mc.load(tiny(), tokeniser="text")
    with pytest.raises(mc.InputError, match=r"gives the id \d+; the model has 100 ids"):
        mc.load((tiny(width=100), byte_pairs()))


def saved_chat_model(folder="hér model"):
    tiny().save_pretrained(folder)
    byte_pairs(CHAT).save_pretrained(folder)
    return folder


def test_the_identity_follows_both_templates():
    folder = saved_chat_model()
    template = documented_template("prompt.toml")
    identities = [find_model(folder, tokeniser=template).identity()]
    for file in (Path(template), Path(folder, "chat_template.jinja")):
        file.write_text(file.read_text() + " ")
        identities.append(find_model(folder, tokeniser=template).identity())
    assert len(set(identities)) == 3


def test_the_commands_take_a_chat_model(capsys):
    folder = saved_chat_model()
    Path("maze.txt").write_text(to_text(mc.encode(PROMPTS[0])))
    template = documented_template("prompt.toml")
    assert main(["solve", "maze.txt", "--model", folder, "--tokeniser", template]) == 0
    assert "maze 1: wrong" in capsys.readouterr().out

    chosen = "junction.prim or reach.ordinary or knockout.edges"
    assert main(["audit", "--model", folder, "-k", chosen, "--items", "20"]) == 0
    assert "reads mazes as text, through the default template" in capsys.readouterr().err
    report = json.loads(Path("mazeclaims-report/report.json").read_text(encoding="utf-8"))
    assert report["claims"].keys() == {"junction.prim", "reach.ordinary"}
    assert "it reads mazes as text" in report["not_tested"]["knockout.edges"]


def test_a_network_that_splits_cells_is_scored_as_a_plain_pass_scores_it():
    module = tiny("gpt2", width=19)
    model = mc.load(module, tokeniser="indexed,start", generator="prim", size=4)
    text = "<ADJLIST_START> " + to_text(mc.encode(PROMPTS[1].then((2, 3))))
    ids = [indexed().index(word) for word in re.findall(r"<[^>]*>|\S", text)]
    (found,) = model.log_probs(PROMPTS[1:2])
    given = len(ids) - 5
    odds = probability(module, ids, given) / probability(module, [*ids[:given], PATH_END], given)
    assert found[ID_OF[2, 3]] - found[PATH_END] == pytest.approx(np.log(odds), abs=1e-3)


@pytest.mark.parametrize("kind", ["gpt2", "llama", "mistral", "gemma2", "gpt_neox"])
def test_cached_lists_give_the_answers_of_plain_passes(kind):
    module = tiny(kind, width=36, sliding_window=40)
    model = mc.load(module, generator="prim", size=5)
    first = mc.Mazes().take(3)
    again = [replace(p, path=p.path[:n], target=(n, n)) for p in first for n in range(3)]
    cached, lengths = model.with_kv_cache(), []
    cached.log_probs(first[:2])
    module.get_input_embeddings().register_forward_pre_hook(lambda _, a: lengths.append(a[0].shape))
    found = cached.log_probs(again)
    assert lengths == [(1, 105), (8, 5)]  # one new list, and the questions from their targets on
    np.testing.assert_allclose(found, model.log_probs(again), atol=1e-4)


ARCHITECTURES = {
    "gpt2": {},
    "llama": {},
    "qwen2": {},
    "gpt_neox": {},
    "opt": {"ffn_dim": 32, "word_embed_proj_dim": 32, "init_std": 0.2},
    "bloom": {},  # its positions come from the mask
    "mistral": {"sliding_window": 20},
    "gemma2": {"sliding_window": 20},
    "gpt_neo": {"attention_types": [[["global", "local"], 1]], "window_size": 20},
    # It ignores the positions that it is given, so only its lists can be cached.
    "bart": {"decoder_layers": 2, "decoder_attention_heads": 2, "init_std": 0.2},
    "mamba": {},  # which caches nothing
}


def caching_model(kind):
    """Return a model whose context the longest path fills. Its lists are 4x4 mazes."""
    module = tiny(kind, width=27, max_position_embeddings=85, **ARCHITECTURES[kind])
    return mc.load(module, generator="prim", size=4)


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_cached_paths_give_the_answers_of_plain_passes(kind):
    model, rng = caching_model(kind), np.random.default_rng(0)
    cached, grid = model.with_kv_cache(), cells(4)
    prompts = mc.Mazes(size=4).take(4)
    prompts += [prompts[0], replace(prompts[0], edges=()), replace(prompts[1], edges=())]
    if model.reads_slots:
        prompts += [replace(p, edges=p.edges[2:], slots=tuple(range(2, 16))) for p in prompts[:2]]
    for _ in range(6):  # each path is cut anywhere, and grows again in another way
        starts = [rng.integers(len(p.path) + 1) for p in prompts]
        prompts = [
            replace(p, path=p.path[:n]).then(*(grid[c] for c in rng.integers(16, size=16)))
            for p, n in zip(prompts, starts, strict=True)
        ]
        prompts = [
            replace(p, path=p.path[: rng.integers(n, 17)])
            for p, n in zip(prompts, starts, strict=True)
        ]
        found = cached.log_probs_along(prompts, starts=starts)
        for steps, wanted, n in zip(found, model.log_probs_along(prompts), starts, strict=True):
            np.testing.assert_allclose(steps, wanted[n:], atol=1e-4)


def test_a_cached_path_is_not_read_again_unless_it_was_masked():
    model = caching_model("llama")
    cached, lengths = model.with_kv_cache(), []
    short, long = (replace(p, path=(p.origin,) * n) for p, n in zip(PROMPTS, (2, 9), strict=False))
    longer = [short.then((1, 1)), long.then((1, 1), (1, 2))]
    mask = np.ones((2, 2, 62), bool)
    plain, masked = model.log_probs(longer), model.with_list_masked(longer, mask)
    cached.log_probs([short, long])
    model.module.get_input_embeddings().register_forward_pre_hook(
        lambda _, given: lengths.append(given[0].shape)
    )
    np.testing.assert_allclose(cached.with_list_masked(longer, mask), masked, atol=1e-4)
    np.testing.assert_allclose(cached.log_probs(longer), plain, atol=1e-4)
    assert lengths == [(2, 18), (2, 2)]
    assert not np.allclose(masked, plain, atol=0.01)


@pytest.mark.parametrize("name", ["prim", "terry"])
def test_paths_are_those_of_the_librarys_generate(name):
    module = mc.to_hugging_face(mc.load(name))
    mazes = [replace(p, path=()) for p in mc.Mazes("dfs" if name == "prim" else "prim").take(30)]
    answers = mc.solve(mc.load(module, generator="prim", size=5), mazes)
    ids = torch.tensor(list(map(mc.encode, mazes)))
    written = module.generate(
        ids, attention_mask=torch.ones_like(ids), max_new_tokens=25, do_sample=False
    )
    for answer, row in zip(answers, written[:, ids.shape[1] :].tolist(), strict=True):
        assert answer.path == tuple(map(CELL_OF.get, takewhile(CELL_OF.__contains__, row)))
    assert {answer.correct for answer in answers} == {True, False}


def test_the_manuals_command_and_program(capsys):
    for part in (tiny(), byte_pairs(CHAT)):
        part.save_pretrained("tiny")
    page = (ROOT / "docs/text-models.md").read_text(encoding="utf-8")
    page = page.replace("HuggingFaceTB/SmolLM2-135M-Instruct", "tiny")
    (program,) = re.findall(r"```python\n(.*?)```", page, re.S)
    exec(program.replace("limit=20", "limit=2"), names := {})
    assert "The path is:" in capsys.readouterr().out
    assert names["choices"].accuracy().n == 50
    (command,) = re.findall(r"```sh\nmazeclaims (.*)\n```", page)
    assert main(shlex.split(command)) == 0
    report = json.loads(Path("mazeclaims-report/report.json").read_text(encoding="utf-8"))
    assert "reach.ordinary" in report["claims"]
