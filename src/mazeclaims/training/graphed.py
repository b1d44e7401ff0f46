"""A whole step as one CUDA graph, so that a small network does not wait on Python.

A graph repeats the same kernels on the same memory. The batch and the rate therefore live in
buffers, which are filled before each step, and each grid size gets a graph of its own. On a CPU
the same arithmetic runs without a graph, which is how the tests hold it to ``Trainer``'s.
"""

import torch
from torch import Tensor

from mazeclaims.training.batches import Batch
from mazeclaims.training.hardware import Hardware
from mazeclaims.training.recipe import Recipe
from mazeclaims.training.trainer import Trainer

EAGER_STEPS = 3  # before a capture; they choose the kernels and create the optimiser's state


class GraphedTrainer(Trainer):
    def __init__(self, recipe: Recipe, seed: int, hardware: Hardware) -> None:
        super().__init__(recipe, seed, hardware)
        self._factor = torch.zeros((), device=hardware.device)
        self._size, self._eager_steps = 0, 0
        self._graph: torch.cuda.CUDAGraph | None = None
        for group in self.adamw.param_groups:
            group["capturable"] = hardware.device == "cuda"

    def _fill(self, batch: Batch, size: int, factor: float) -> None:
        if size != self._size:
            self._size, self._eager_steps, self._graph = size, 0, None
            device = self.hardware.device
            self._batch = Batch._make(torch.empty_like(each, device=device) for each in batch)
        for buffer, tensor in zip(self._batch, batch, strict=True):
            buffer.copy_(tensor)
        self._factor.fill_(factor)

    def _step_on_buffers(self) -> None:
        self._loss = self._find_gradients([self._batch], self._size)
        self._update(self._factor)

    def _step_on_side_stream(self) -> None:
        """Where CUDA wants the steps before a capture."""
        stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            self._step_on_buffers()
        torch.cuda.current_stream().wait_stream(stream)

    def _advance(self, batch: Batch, size: int, factor: float) -> Tensor:
        self._fill(batch, size, factor)
        if self.hardware.device != "cuda":
            self._step_on_buffers()
        elif self._eager_steps < EAGER_STEPS:
            self._step_on_side_stream()
            self._eager_steps += 1
        else:
            if self._graph is None:
                self._graph = torch.cuda.CUDAGraph()
                with torch.cuda.graph(self._graph):  # records the step, and does not take it
                    self._step_on_buffers()
            self._graph.replay()
        return self._loss
