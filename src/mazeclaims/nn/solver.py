"""A network as a solver whose activations can be read and changed."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from mazeclaims.errors import InputError
from mazeclaims.mazes.maze import Maze, Prompt
from mazeclaims.mazes.rng import Bools, Floats
from mazeclaims.mazes.tokens import encode, list_positions, list_tokens, question_tokens
from mazeclaims.mazes.vocabulary import PADDING
from mazeclaims.memory import on_forget
from mazeclaims.nn.inference import Compiled, Continuing, Recording
from mazeclaims.nn.kernels import Packed, build
from mazeclaims.nn.transformer import PLAIN, Ops, Transformer
from mazeclaims.solvers import rollout

BATCH = 32
MEMORY_BYTES = 2**28  # for the keys and values of recent lists, if that is more than a rollout's
QUESTION = 7  # tokens from <ORIGIN_START> to <PATH_START>

# By network, edges and slots, oldest first. One store serves all networks, so that memory does
# not grow with their number.
_MEMORIES: OrderedDict[tuple[object, ...], Tensor] = OrderedDict()
on_forget(_MEMORIES.clear)


def padded(rows: list[list[int]], device: torch.device | str = "cpu") -> Tensor:
    """Padding goes on the right, where causal attention never sees it."""
    width = max(map(len, rows))
    filled = np.array([row + [PADDING] * (width - len(row)) for row in rows])
    return torch.from_numpy(filled).to(device)


def _list_end(prompt: Prompt) -> int:
    """The position of <ADJLIST_END>."""
    return 1 + 4 * (prompt.slots[-1] if prompt.slots else len(prompt.edges))


class Network:
    """Runs in fp32, on the model's device. Prompts that share a list share the work on it.

    The question reads a list token only through that token's keys and values. Exchanging
    those at a layer therefore patches the token's residual stream on its way into the
    question, and leaves the other list tokens as they were.
    """

    reads_slots = True

    def __init__(self, model: Transformer, *, compiled: bool = False) -> None:
        """``compiled`` is for large jobs, and changes results by rounding only.

        It builds kernels.cpp where it can, and makes this thread flush denormal numbers.
        """
        self.model, self.compiled, self.layers = model, compiled, model.config.layers
        if compiled:
            torch.set_flush_denormal(True)

    @property
    def device(self) -> torch.device:
        return self.model.embed.weight.device

    def __repr__(self) -> str:
        return f"Network({self.model.config})"

    def check(self, prompt: Prompt, steps: int = 0) -> None:
        """Refuses a prompt that the network cannot read, or continue for ``steps`` more cells."""
        size, context = self.model.config.size, self.model.config.context
        if prompt.size > size:
            raise InputError(
                f"the maze is {prompt.size}x{prompt.size}; the model reads {size}x{size}"
            )
        if (length := _list_end(prompt) + 1 + QUESTION + len(prompt.path) + steps) > context:
            raise InputError(f"the maze needs {length} tokens; the model reads {context}")

    def _batches(self, prompts: Sequence[Prompt]) -> Iterator[tuple[list[int], list[Prompt]]]:
        """Prompts with equally long lists and, to spare padding, like paths; and their indices."""
        for prompt in prompts:
            self.check(prompt)
        lengths = [(len(prompt.edges), len(prompt.path)) for prompt in prompts]
        order = sorted(range(len(prompts)), key=lengths.__getitem__)
        for _, group in groupby(order, key=lambda index: lengths[index][0]):
            alike = list(group)
            for start in range(0, len(alike), BATCH):
                indices = alike[start : start + BATCH]
                yield indices, [prompts[index] for index in indices]

    def _causal(
        self, tokens: Tensor, earlier: Sequence[Tensor] = (), hidden: Tensor | None = None
    ) -> Recording | Compiled:
        wanted = self.compiled and hidden is None and tokens.is_cpu
        if wanted and (library := build(self.model.config, torch.float32)):
            return Compiled(library, tokens, earlier)
        return Recording(Continuing(earlier, hidden) if earlier else PLAIN)

    def _read_lists(self, prompts: Sequence[Prompt], ops: Ops | None = None) -> list[Tensor]:
        """For each list, every layer's keys and values: (layer, token, 2, head, dim)."""
        tokens = padded([list_tokens(prompt.edges) for prompt in prompts], self.device)
        moved = any(prompt.slots for prompt in prompts)
        positions = padded(list(map(list_positions, prompts)), self.device) if moved else None
        recording = Recording(ops) if ops else self._causal(tokens)
        self.model(tokens, positions, recording, keep=1)
        return [
            torch.stack([layer[row] for layer in recording.memory]) for row in range(len(tokens))
        ]

    def _memories(self, prompts: Sequence[Prompt]) -> list[Tensor]:
        """``_read_lists``, for the lists that were not read lately."""
        keys = [(self, prompt.edges, prompt.slots) for prompt in prompts]
        missing = {key: p for key, p in zip(keys, prompts, strict=True) if key not in _MEMORIES}
        if missing:
            _MEMORIES.update(zip(missing, self._read_lists([*missing.values()]), strict=True))
        memories = [_MEMORIES[key] for key in keys]
        for key in keys:
            _MEMORIES.move_to_end(key)
        config = self.model.config
        whole_list = 4 * config.size**2 * config.layers * 2 * config.width * memories[0].itemsize
        while len(_MEMORIES) > max(MEMORY_BYTES / whole_list, rollout.BATCH):
            _MEMORIES.popitem(last=False)
        return memories

    def forget(self) -> None:
        """Frees the memory of lists that will not come again."""
        for key in [key for key in _MEMORIES if key[0] is self]:
            del _MEMORIES[key]

    def _along(
        self, prompts: Sequence[Prompt], memories: list[Tensor], hidden: Tensor | None = None
    ) -> list[Floats]:
        """Log-probabilities at <PATH_START> and at each cell of the path, given a list's memory."""
        tokens = padded(list(map(question_tokens, prompts)), self.device)
        starts = torch.tensor([_list_end(prompt) + 1 for prompt in prompts])
        positions = starts[:, None] + torch.arange(tokens.shape[1])
        positions = positions.clamp(max=self.model.config.context - 1)  # only padding goes beyond
        positions = positions.to(self.device)
        keep = tokens.shape[1] - QUESTION + 1
        logits = self.model(tokens, positions, self._causal(tokens, memories, hidden), keep)
        rows = np.asarray(logits.log_softmax(-1).cpu())
        return [row[: len(prompt.path) + 1] for row, prompt in zip(rows, prompts, strict=True)]

    def _next(
        self, prompts: Sequence[Prompt], memories: list[Tensor], hidden: Tensor | None = None
    ) -> list[Floats]:
        return [steps[-1] for steps in self._along(prompts, memories, hidden)]

    def _answers(self, prompts: Sequence[Prompt]) -> Floats:
        """An array to fill with a row of log-probabilities for each prompt."""
        return np.empty((len(prompts), self.model.config.vocabulary))

    @torch.inference_mode()
    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        answers = self._answers(prompts)
        for indices, batch in self._batches(prompts):
            answers[indices] = self._next(batch, self._memories(batch))
        return answers

    @torch.inference_mode()
    def log_probs_along(self, prompts: Sequence[Prompt]) -> list[Floats]:
        """For each prompt, the answers to every start of its path, from the empty one on."""
        answers: dict[int, Floats] = {}
        for indices, batch in self._batches(prompts):
            answers.update(zip(indices, self._along(batch, self._memories(batch)), strict=True))
        return [answers[index] for index in range(len(prompts))]

    @torch.inference_mode()
    def patched(self, prompts: Sequence[Prompt], donors: Sequence[Prompt], mask: Bools) -> Floats:
        answers = self._answers(prompts)
        for indices, batch in self._batches(prompts):
            where = torch.tensor(mask[indices], device=self.device)[..., None, None, None]
            theirs, own = self._memories([donors[i] for i in indices]), self._memories(batch)
            answers[indices] = self._next(batch, list(map(torch.where, where, theirs, own)))
        return answers

    @torch.inference_mode()
    def blinded(self, prompts: Sequence[Prompt], mask: Bools) -> Floats:
        answers = self._answers(prompts)
        for indices, batch in self._batches(prompts):
            hidden = torch.tensor(mask[indices], device=self.device)
            answers[indices] = self._next(batch, self._memories(batch), hidden)
        return answers

    @torch.inference_mode()
    def isolated(self, prompts: Sequence[Prompt]) -> Floats:
        answers = self._answers(prompts)
        for indices, batch in self._batches(prompts):
            entry_start = (torch.arange(4 * len(batch[0].edges) + 2) - 1) // 4 * 4 + 1
            ops = Packed(entry_start.to(self.device).expand(len(batch), -1), 1, torch.float32)
            answers[indices] = self._next(batch, self._read_lists(batch, ops))
        return answers

    @torch.inference_mode()
    def activations(self, maze: Maze | Prompt) -> Floats:
        """The residual stream after each block: (layer, token, width)."""
        prompt = maze.prompt() if isinstance(maze, Maze) else maze
        self.check(prompt)
        stream = self.model.stream(padded([encode(prompt)], self.device))
        return np.asarray(torch.cat(list(stream)).cpu().double())

    @torch.inference_mode()
    def residuals(self, prompts: Sequence[Prompt], tokens: Sequence[int], layers: int) -> Floats:
        result = np.empty((len(prompts), len(tokens), layers, self.model.config.width))
        for indices, batch in self._batches(prompts):
            ids = padded(list(map(encode, batch)), self.device)
            sites = (ids[:, None] == ids.new_tensor(tokens)[:, None]).float()
            stream = self.model.stream(ids, ops=self._causal(ids))
            for layer, x in zip(range(layers), stream, strict=False):
                result[indices, :, layer] = (sites @ x / sites.sum(-1, keepdim=True)).cpu().numpy()
        return result

    @torch.inference_mode()
    def last_states(self, prompts: Sequence[Prompt]) -> Floats:
        """The residual stream after the last block, at each prompt's last token."""
        result = np.empty((len(prompts), self.model.config.width))
        for indices, batch in self._batches(prompts):
            rows = list(map(encode, batch))
            ids = padded(rows, self.device)
            *_, x = self.model.stream(ids, ops=self._causal(ids))
            result[indices] = x[range(len(rows)), [len(row) - 1 for row in rows]].cpu().numpy()
        return result
