"""The option that names a paper's claims folder."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mazeclaims.audit.project import SETTINGS
from mazeclaims.models.loading.catalogue import CLAIMS

HERE = Path("claims")


def add_claims_folder(
    parser: ArgumentParser, default: str = "./claims inside such a paper, else ours"
) -> None:
    """Add --claims. ``default`` describes its default."""
    help = f"those of a paper of your own (default: {default})"
    parser.add_argument("--claims", type=Path, metavar="DIR", help=help)


def claims_folder(arguments: Namespace) -> Path:
    """Return the folder that --claims names, or else that of the paper in the current folder."""
    # The claims in a checkout of ours go with its code, which need not be the code that is running.
    is_own_paper = (HERE / SETTINGS).is_file() and not Path("src", "mazeclaims").is_dir()
    return arguments.claims or (HERE if is_own_paper else CLAIMS)
