"""Options that several commands share."""

from argparse import _ActionsContainer

from mazeclaims.mazes.generators import GENERATORS

MODEL_HELP = (
    "a shipped model, bfs, a folder made by train, a Hugging Face folder or hub name, "
    "a .zanj model, or module:factory"
)


def add_generator(parser: _ActionsContainer, first_default: str = "") -> None:
    parser.add_argument("--generator", choices=GENERATORS, help=f"default: {first_default}prim")
    parser.add_argument(
        "--size", type=int, metavar="N", help=f"the grid's side (default: {first_default}5)"
    )


def add_device(parser: _ActionsContainer, default: str) -> None:
    parser.add_argument("--device", choices=("cpu", "cuda", "mps"), help=f"default: {default}")
