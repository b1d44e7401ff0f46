"""Reading a network's activations, and intervening on them.

Each method here is a few hooks on ``Model.run``, so it means the same for every library's
networks. There are three kinds of intervention:

- Activation patching (``patched``) replaces chosen activations with those that another prompt,
  the donor, produced. If the answer follows the donor, those activations carried it.
- Attention knock-out (the ``with_...`` methods) forbids chosen tokens to attend to others. If the
  answer survives, it did not need that route.
- Steering (``follows_when_steered``) adds a vector to the residual stream.

Experiments see these methods through the protocols in ``solvers/protocol.py``.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from mazeclaims._util import near_ties
from mazeclaims.mazes.maze import Maze, Prompt
from mazeclaims.mazes.rng import Bools, Floats
from mazeclaims.mazes.tokens.encoding import encode
from mazeclaims.mazes.tokens.layout import slot_at
from mazeclaims.mazes.tokens.vocabulary import ID_OF, PATH_END
from mazeclaims.models.batches import Batch
from mazeclaims.nn.hooks import NO_HOOKS, Hooks, ResidualStream

BatchHooks = Hooks | Callable[[Batch], Hooks]  # the same for every batch, or made for each


class Interventions(ABC):
    """The part of ``Model`` that is written on top of its hooks."""

    # What ``Model`` provides

    @property
    @abstractmethod
    def layers(self) -> int:
        """The number of transformer blocks."""

    @abstractmethod
    def batches(self, prompts: Sequence[Prompt]) -> Iterator[Batch]:
        """Group the prompts into batches."""

    @abstractmethod
    def run(self, prompts: Sequence[Prompt], hooks: BatchHooks = NO_HOOKS) -> Floats:
        """Return next-token log-probabilities under the hooks."""

    @abstractmethod
    def log_probs_along(
        self, prompts: Sequence[Prompt], hooks: BatchHooks = NO_HOOKS
    ) -> list[Floats]:
        """Return, for each prompt, the log-probabilities after every prefix of its path."""

    @abstractmethod
    def run_first_blocks(
        self, batch: Batch, hooks: Hooks, layers: int, wanted: Bools | None = None
    ) -> None:
        """Run only the first ``layers`` blocks, for the sake of what the hooks read."""

    @abstractmethod
    def double(self) -> Self:
        """Return a copy in double precision."""

    # Reading activations

    def activations(self, maze: Maze | Prompt) -> Floats:
        """Return the residual stream after each block, at every token of one prompt.

        Args:
            maze: A maze, or a prompt with any part of its path.

        Returns:
            An array of shape (layer, token, width). Token 0 is <ADJLIST_START>.

        Example:
            >>> import mazeclaims as mc
            >>> model = mc.load("prim")
            >>> (maze,) = model.mazes.take(1)
            >>> model.activations(maze).shape == (model.layers, len(mc.encode(maze)), 64)
            True
        """
        prompt = maze.prompt() if isinstance(maze, Maze) else maze
        return np.asarray(self.stream([prompt], range(len(encode(prompt))), self.layers)[0])

    def stream(
        self, prompts: Sequence[Prompt], tokens: Sequence[int], layers: int, *, double: bool = False
    ) -> Floats:
        """Return the residual stream after each of the first blocks, at chosen positions.

        Args:
            prompts: What the network reads.
            tokens: The positions to read.
            layers: The number of blocks to run.
            double: Whether to compute in double precision.

        Returns:
            An array of shape (prompt, layer, token, width).
        """
        model = self.double() if double else self

        def read(batch: Batch) -> Tensor:
            wanted = np.zeros((len(batch.rows), batch.length), bool)
            wanted[:, list(tokens)] = True
            return model._read_outputs(batch, layers, wanted, lambda x: x[:, list(tokens)]).double()

        return self._read_batches(prompts, read)

    def residuals(self, prompts: Sequence[Prompt], tokens: Sequence[int], layers: int) -> Floats:
        """Return the mean residual stream over the positions that hold each token id.

        Args:
            prompts: What the network reads.
            tokens: Our token ids, and not positions.
            layers: The number of blocks to run.

        Returns:
            An array of shape (prompt, token, layer, width).
        """

        def read(batch: Batch) -> Tensor:
            holds_id = batch.our_ids.numpy()[:, None] == np.array(tokens)[:, None]
            sites = holds_id & batch.last_tokens(batch.lengths)[:, None]  # (row, id, position)
            # The sites of each row and id form one bag, of indices into the flattened stream.
            rows, _, places = sites.nonzero()
            sizes = torch.from_numpy(sites.sum(axis=2).ravel())
            indices, starts = (
                torch.from_numpy(rows * batch.length + places),
                sizes.cumsum(0) - sizes,
            )

            def means(stream: ResidualStream) -> Tensor:
                sums = F.embedding_bag(indices, stream.flatten(0, 1).float(), starts, mode="sum")
                return (sums / sizes[:, None]).view(*sites.shape[:2], -1)

            by_layer = self._read_outputs(batch, layers, sites.any(axis=1), means)
            return by_layer.transpose(1, 2).double()

        return self._read_batches(prompts, read)

    def last_states(self, prompts: Sequence[Prompt]) -> Floats:
        """Return the last block's output at each prompt's last token, as (prompt, width)."""

        def read(batch: Batch) -> Tensor:
            ends = torch.arange(len(batch.rows)), torch.tensor(batch.lengths) - 1
            wanted = batch.last_tokens([1] * len(batch.rows))
            by_layer = self._read_outputs(batch, self.layers, wanted, lambda stream: stream[ends])
            return by_layer[:, -1].double()

        return self._read_batches(prompts, read)

    def attention(self, prompts: Sequence[Prompt], tokens: int) -> Floats:
        """Return the attention among the first tokens, as (prompt, layer, head, query, key)."""

        def read(batch: Batch) -> Tensor:
            patterns: list[Tensor] = []

            def keep(_layer: int, pattern: Tensor) -> None:
                patterns.append(pattern[..., :tokens, :tokens].float().cpu())

            self.run_first_blocks(batch, Hooks(attention=keep), self.layers)
            return torch.stack(patterns, dim=1)

        return self._read_batches(prompts, read)

    def _read_outputs(
        self, batch: Batch, layers: int, wanted: Bools, read: Callable[[ResidualStream], Tensor]
    ) -> Tensor:
        """Apply ``read`` to the output of each of the first blocks, giving (row, layer, ...).

        It may read only the tokens that ``wanted`` marks, as (row, token).
        """
        by_layer: list[Tensor] = []

        def keep(_layer: int, stream: ResidualStream) -> None:
            at_least_fp32 = stream.to(torch.promote_types(stream.dtype, torch.float32))
            by_layer.append(read(at_least_fp32.cpu()).clone())

        self.run_first_blocks(batch, Hooks(after=keep), layers, wanted)
        return torch.stack(by_layer, dim=1)

    def _read_batches(self, prompts: Sequence[Prompt], read: Callable[[Batch], Tensor]) -> Floats:
        """Apply ``read`` to every batch, and return the rows in the order of the prompts."""
        rows: dict[int, Floats] = {}
        for batch in self.batches(prompts):
            rows.update(zip(batch.rows, read(batch).numpy(), strict=True))
        return np.array([rows[row] for row in range(len(prompts))])

    # Activation patching

    def patched(self, prompts: Sequence[Prompt], donors: Sequence[Prompt], mask: Bools) -> Floats:
        """Return log-probabilities when later tokens read the donor's activations under a mask.

        Before each block, every token that the mask spans is reset: to the donor's activation
        where the mask is true, and otherwise to its own from an unpatched pass. A patch therefore
        reaches only the tokens after that span.

        Args:
            prompts: What the network reads.
            donors: For each prompt, the prompt whose list supplies the activations.
            mask: Where to take the donor's, as (prompt, layer, token) over the first tokens.

        Returns:
            Next-token log-probabilities, as (prompt, token id).
        """
        tokens = mask.shape[2]

        def hooks(batch: Batch) -> Hooks:
            with_donor_lists = [
                replace(prompts[row], edges=donors[row].edges) for row in batch.rows
            ]
            inputs, index_of = self._block_inputs([*batch.prompts, *with_donor_lists], tokens)
            own, donated = (
                np.array([index_of[prompt] for prompt in each])[:, None, None]
                for each in (batch.prompts, with_donor_lists)
            )
            # For each row, layer and token, the place of its activation among those inputs
            places = np.where(mask[batch.rows], donated, own) * tokens + np.arange(tokens)

            def patch(layer: int, stream: ResidualStream) -> None:
                of_layer = torch.from_numpy(places[:, layer]).to(stream.device)
                stream[:, :tokens] = F.embedding(of_layer, inputs[layer].flatten(0, 1))

            return Hooks(before=patch, overwritten=min(tokens, min(batch.lengths) - 1))

        return self.run(prompts, hooks)

    def _block_inputs(
        self, prompts: Sequence[Prompt], tokens: int
    ) -> tuple[list[ResidualStream], dict[Prompt, int]]:
        """Return each block's input at the first tokens, and each prompt's row in those inputs."""
        parts: list[list[ResidualStream]] = [[] for _ in range(self.layers)]
        in_order: list[Prompt] = []

        def keep(layer: int, stream: ResidualStream) -> None:
            parts[layer].append(stream[:, :tokens].clone())

        for batch in self.batches(list(dict.fromkeys(prompts))):
            wanted = np.tile(np.arange(batch.length) < tokens, (len(batch.rows), 1))
            self.run_first_blocks(batch, Hooks(before=keep), self.layers, wanted)
            in_order += batch.prompts
        return list(map(torch.cat, parts)), {prompt: row for row, prompt in enumerate(in_order)}

    # Attention knock-out

    def with_list_masked(self, prompts: Sequence[Prompt], mask: Bools) -> Floats:
        """Return log-probabilities when the question cannot attend to some of the list's tokens.

        ``mask`` is (prompt, layer, list token), and is true for the tokens to hide.
        """

        def hooks(batch: Batch) -> Hooks:
            question = batch.question_start
            hidden = np.zeros((len(batch.rows), self.layers, batch.length, batch.length), bool)
            hidden[:, :, question:, :question] = mask[batch.rows][:, :, None]
            return Hooks(hidden=torch.from_numpy(hidden))

        return self.run(prompts, hooks)

    def with_entries_isolated(self, prompts: Sequence[Prompt]) -> Floats:
        """Return log-probabilities when no entry of the list can attend to another."""

        def hooks(batch: Batch) -> Hooks:
            token = torch.arange(batch.length)
            entry = slot_at(token)
            hidden = entry[:, None] != entry  # (query, key)
            hidden[:, 0] = False  # every token may see <ADJLIST_START>
            hidden[batch.question_start :] = False  # and the question may see everything
            return Hooks(hidden=hidden[None, None])

        return self.run(prompts, hooks)

    def with_attention_masked(self, prompts: Sequence[Prompt], hidden: Bools) -> Floats:
        """Return log-probabilities with any chosen attention forbidden.

        ``hidden`` is (prompt, layer, query, key), and is true where the query may not see the key.
        """

        def hooks(batch: Batch) -> Hooks:
            of_batch = hidden[batch.rows, :, : batch.length, : batch.length]
            return Hooks(hidden=torch.from_numpy(of_batch))

        return self.run(prompts, hooks)

    # Steering

    def follows_when_steered(self, prompts: Sequence[Prompt], layer: int, shift: Floats) -> Bools:
        """Return whether greedy decoding, when steered, gives each prompt's path and then stops.

        ``shift`` is (prompt, list token, width), and is added to the output of block ``layer``.
        """

        def hooks(batch: Batch) -> Hooks:
            def steer(block: int, stream: ResidualStream) -> None:
                if block == layer:
                    stream[:, : shift.shape[1]] += torch.from_numpy(shift[batch.rows]).to(stream)

            return Hooks(after=steer)

        chosen = []
        for steps in self.log_probs_along(prompts, hooks):
            near_ties.note(steps - steps.max(axis=1, keepdims=True))
            chosen.append(steps.argmax(axis=1).tolist())
        wanted = [[*(ID_OF[cell] for cell in prompt.path), PATH_END] for prompt in prompts]
        return np.array([one == other for one, other in zip(chosen, wanted, strict=True)])
