"""What an experiment may ask of a solver.

Every solver answers prompts, which is the ``Solver`` protocol. The other protocols here are
*abilities*: optional things that some solvers can do, such as showing their activations.

Ask for an ability with ``find_ability`` or ``require_ability``, and use the object that they
return. Do not call ``isinstance`` on a subject's solver: it is usually a ``Wrapper`` (``Checked``
or ``Cached``), and the ability belongs to the model inside it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar, cast, runtime_checkable

from mazeclaims._util.errors import NotApplicable
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats
from mazeclaims.mazes.samples import Mazes

T = TypeVar("T")
# One of the protocol classes below. mypy does not accept a protocol as a `type[T]`.
Ability = Callable[..., T]


@runtime_checkable
class Solver(Protocol):
    """Anything that predicts the next token of a prompt: a network, or a known algorithm."""

    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        """Return the log-probabilities of each prompt's next token.

        Args:
            prompts: The prompts to continue. Their edge lists may be broken.

        Returns:
            An array with a row for each prompt and a column for each token id. The columns cover
            at least the vocabulary of the largest grid among the prompts.
        """
        ...


@runtime_checkable
class Probeable(Protocol):
    """A model whose activations can be read at given tokens."""

    def residuals(self, prompts: Sequence[Prompt], tokens: Sequence[int], layers: int) -> Floats:
        """Return the residual stream after each of the first blocks.

        Args:
            prompts: The prompts to run.
            tokens: Token ids. The stream is averaged over the positions that hold each id.
            layers: How many blocks to read, counted from the first.

        Returns:
            An array of shape (prompt, token, layer, width).
        """
        ...


@runtime_checkable
class ShowsLastStates(Protocol):
    """A model whose activations can be read at the end of a prompt."""

    def last_states(self, prompts: Sequence[Prompt]) -> Floats:
        """Return the last block's output at each prompt's last token, as (prompt, width)."""
        ...


@runtime_checkable
class Patchable(Protocol):
    """A model whose reading of the edge list can be changed from inside.

    A mask has the shape (prompt, layer, list token). The lists of one call are equally long.
    """

    def patched(self, prompts: Sequence[Prompt], donors: Sequence[Prompt], mask: Bools) -> Floats:
        """Return log-probabilities when the masked tokens' activations come from a donor prompt.

        Only later tokens read the patched activations. This mask may extend into the question.
        """
        ...

    def with_list_masked(self, prompts: Sequence[Prompt], mask: Bools) -> Floats:
        """Return log-probabilities when the question cannot attend to the masked list tokens."""
        ...

    def with_entries_isolated(self, prompts: Sequence[Prompt]) -> Floats:
        """Return log-probabilities when no entry of the list can attend to another entry."""
        ...


@runtime_checkable
class Dissectable(Protocol):
    """A network whose attention can be read and masked, and whose stream can be steered."""

    @property
    def layers(self) -> int:
        """The number of blocks."""
        ...

    def attention(self, prompts: Sequence[Prompt], tokens: int) -> Floats:
        """Return the attention among the first tokens, as (prompt, layer, head, query, key)."""
        ...

    def stream(
        self, prompts: Sequence[Prompt], tokens: Sequence[int], layers: int, *, double: bool = False
    ) -> Floats:
        """Return the residual stream after each of the first blocks.

        Args:
            prompts: The prompts to run.
            tokens: The positions to read.
            layers: How many blocks to read, counted from the first.
            double: Whether to compute in double precision.

        Returns:
            An array of shape (prompt, layer, token, width).
        """
        ...

    def with_attention_masked(self, prompts: Sequence[Prompt], hidden: Bools) -> Floats:
        """Return log-probabilities with no attention where ``hidden`` is true.

        ``hidden`` has the shape (prompt, layer, query, key).
        """
        ...

    def follows_when_steered(self, prompts: Sequence[Prompt], layer: int, shift: Floats) -> Bools:
        """Return whether steered greedy decoding writes each prompt's whole path, and then stops.

        ``shift`` has the shape (prompt, list token, width). It is added to the residual stream
        after block ``layer``.
        """
        ...


@runtime_checkable
class AnswersWholePaths(Protocol):
    """A causal network, which answers at every step of a path in a single pass."""

    def log_probs_along(
        self, prompts: Sequence[Prompt], *, starts: Sequence[int] = ()
    ) -> list[Floats]:
        """Return, for each prompt, a row for each prefix of its path.

        The first prefix is the empty one, or has as many cells as ``starts`` gives for that prompt.
        """
        ...


@runtime_checkable
class ReusesLists(Protocol):
    """A model that can read an edge list once for all the prompts that share it."""

    def with_kv_cache(self) -> Solver:
        """Return a copy that does so. The weights must not change while the copy is in use."""
        ...


@runtime_checkable
class HasLayers(Protocol):
    """A solver that says how deep it is. Read it with ``layer_count``."""

    @property
    def layers(self) -> object:
        """The number of blocks. A user's module may keep the blocks themselves under this name."""
        ...


@runtime_checkable
class HasMazes(Protocol):
    """A solver that says which mazes to test it on. Read it with ``preferred_mazes``."""

    @property
    def mazes(self) -> object:
        """A ``Mazes``. A user's solver may keep something else under this name."""
        ...


@runtime_checkable
class MayReadSlots(Protocol):
    """A solver that says whether it takes ``Prompt.slots``. Read it with ``reads_slots``."""

    @property
    def reads_slots(self) -> bool:
        """Whether the solver takes its token positions from a prompt's slots."""
        ...


@runtime_checkable
class ExplainsLimits(Protocol):
    """A model that has every ability's methods, although some of them may fail for its network."""

    def cannot(self, method: str) -> str:
        """Return why the named method would fail, or an empty string if it works."""
        ...


class Wrapper(ABC):
    """A solver that adds something to another solver's ``log_probs``, such as a cache."""

    @abstractmethod
    def inner_ability(self, ability: Ability[T]) -> T | None:
        """Return the object that provides an ability of the wrapped solver, or None."""


def find_ability(solver: object, ability: Ability[T]) -> T | None:
    """Return the object that provides an ability of the solver, or None if it lacks the ability.

    Example:
        >>> from mazeclaims.solvers.reference import BFS
        >>> find_ability(BFS(), Probeable) is None
        True
    """
    if isinstance(solver, Wrapper):
        return solver.inner_ability(ability)
    return cast("T", solver) if isinstance(solver, cast("type", ability)) else None


# The abilities that an experiment can require, and the method that stands for each in messages.
_MAIN_METHOD: dict[object, str] = {
    Probeable: "residuals",
    ShowsLastStates: "last_states",
    Patchable: "with_list_masked",
    Dissectable: "attention",
    AnswersWholePaths: "log_probs_along",
}


def require_ability(solver: object, ability: Ability[T], need: str) -> T:
    """Return the object that provides an ability which an experiment cannot do without.

    Args:
        solver: The solver to ask.
        ability: ``Probeable``, ``ShowsLastStates``, ``Patchable``, ``Dissectable`` or
            ``AnswersWholePaths``.
        need: What the experiment needs, in words that can follow "needs".

    Returns:
        The object on which to call the ability's methods.

    Raises:
        NotApplicable: If the solver lacks the ability, or says that it would fail.
    """
    method = _MAIN_METHOD[ability]
    provider = find_ability(solver, ability)
    if provider is None:
        raise NotApplicable(f"needs {need}, and the solver has no `{method}` method")
    limits = find_ability(solver, ExplainsLimits)
    if limits is not None and (reason := limits.cannot(method)):
        raise NotApplicable(f"needs {need}, and {reason}")
    return provider


def whole_path_reader(solver: object) -> AnswersWholePaths | None:
    """Return the object that answers along a whole path in one pass, or None if there is none."""
    limits = find_ability(solver, ExplainsLimits)
    if limits is not None and limits.cannot("log_probs_along"):
        return None
    return find_ability(solver, AnswersWholePaths)


def layer_count(solver: object) -> int:
    """Return how many blocks the solver says that it has, or 1 if it does not say."""
    found = find_ability(solver, HasLayers)
    return found.layers if found is not None and isinstance(found.layers, int) else 1


def preferred_mazes(solver: object) -> Mazes | None:
    """Return the mazes on which the solver asks to be tested, or None if it names none."""
    found = find_ability(solver, HasMazes)
    return found.mazes if found is not None and isinstance(found.mazes, Mazes) else None


def reads_slots(solver: object) -> bool:
    """Return whether the solver can be given prompts whose ``slots`` set their positions."""
    found = find_ability(solver, MayReadSlots)
    return found is not None and bool(found.reads_slots)
