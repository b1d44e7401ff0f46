"""Check a suite of models against its ledger, or put your own through the claims."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from mazeclaims.audit.citing.tables import audit_table
from mazeclaims.audit.options import Options, add_options
from mazeclaims.audit.project import Project
from mazeclaims.audit.results import LeftOut
from mazeclaims.audit.session import Audit
from mazeclaims.catalogue import CLAIMS
from mazeclaims.cli import audit_models
from mazeclaims.errors import InputError, printable


def add_claims_folder(parser: ArgumentParser) -> None:
    help = "those of a paper of your own (default: ours)"
    parser.add_argument("--claims", type=Path, default=CLAIMS, metavar="DIR", help=help)


def configure(parser: ArgumentParser) -> None:
    help = "claims whose id contains this; `and`, `or` and `not` join several"
    parser.add_argument("-k", dest="keyword", default="", metavar="TEXT", help=help)
    add_options(parser.add_argument)
    add_claims_folder(parser)
    audit_models.configure(parser.add_argument_group("your own models"))


def _against_ledger(audit: Audit) -> bool:
    """Whether every claim passed."""
    failures, skipped, total = [], 0, len(audit.chosen)
    with closing(audit.run(audit.chosen)) as running:
        for number, checked in enumerate(running, start=1):
            if checked.failure:
                failures.append(checked.failure)
                status = "FAILED"
            elif isinstance(checked.outcome, LeftOut):
                skipped += 1
                status = f"skipped ({printable(checked.outcome.reason)})"
            else:
                status = "passed"
            print(f"[{number}/{total}] {checked.claim.id} {status}", file=sys.stderr, flush=True)
    is_green = not failures
    try:
        notes = audit.finish(green=is_green)
    except InputError as error:
        notes, is_green = [f"FAILED: {error}"], False
    table = audit_table(audit.project, audit.results, audit.options.scope)
    tally = f"{total - len(failures) - skipped} passed, {len(failures)} failed, {skipped} skipped"
    print(
        "\n".join([*table, *failures, *notes, f"{printable(audit.suite.name)}: {tally}"]),
        flush=True,
    )
    return is_green


def run(arguments: Namespace) -> int:
    options = Options.of(arguments)
    if arguments.model:
        return audit_models.run_models(arguments, Project(arguments.claims), options)
    audit_models.refuse_without_model(arguments)
    names = [options.suite]
    if options.stale and options.suite is None:  # the paper needs every ledger to be fresh
        names = [*Project(arguments.claims).suite_names()]
    for name in names:
        project = Project(arguments.claims)  # a later suite reads the ledger that the first wrote
        suite = project.suite(name, allow_code=options.allow_code)
        if suite.ledger:
            audit_models.refuse_with_ledger(arguments)
            if not _against_ledger(Audit(project, suite, options)):
                return 1
        elif len(names) == 1:
            return audit_models.run_suites(arguments, project, [suite], options)
    return 0
