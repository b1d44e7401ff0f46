"""Say which results have changed since a commit, and which sentences cite them."""

from argparse import ArgumentParser, Namespace

from mazeclaims._util.errors import printable
from mazeclaims.audit.citing.changes.summary import summary
from mazeclaims.audit.project import Project
from mazeclaims.cli.claims_folder import add_claims_folder, claims_folder


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("revision", metavar="REVISION", help="a commit, tag or branch of git")
    add_claims_folder(parser)


def run(arguments: Namespace) -> None:
    """Print the changes. Nothing is measured, and no file is changed."""
    project = Project(claims_folder(arguments))
    print("\n".join(map(printable, summary(project, arguments.revision))))
