"""Check a suite of models against its ledger, or put your own through the claims."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from mazeclaims._util.errors import InputError, printable
from mazeclaims.audit.ledger.update import UnexpectedVerdicts
from mazeclaims.audit.options import AuditOptions, add_options
from mazeclaims.audit.project import Project
from mazeclaims.audit.results import LeftOut
from mazeclaims.audit.session import Audit
from mazeclaims.audit.terminal.audit import ending, status, with_advice
from mazeclaims.audit.terminal.progress import Progress
from mazeclaims.cli import audit_models
from mazeclaims.cli.claims_folder import add_claims_folder, claims_folder
from mazeclaims.models.loading.catalogue import CLAIMS


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    help = "claims whose id contains this; `and`, `or` and `not` join several"
    parser.add_argument("-k", dest="keyword", default="", metavar="TEXT", help=help)
    add_options(parser.add_argument)
    add_claims_folder(parser)
    audit_models.configure(parser.add_argument_group("your own models"))


def _in_the_terminal(audit: Audit) -> bool:
    """Run an audit with a line of progress for each claim, and return whether it passed."""
    failures, skipped, progress = [], 0, Progress(audit.chosen)
    with closing(audit.run(audit.chosen)) as running:
        for checked in running:
            if checked.failure:
                failures.append(with_advice(audit, checked))
            else:
                skipped += isinstance(checked.outcome, LeftOut)
            measured = checked.claim.id not in audit.reused
            line = progress.line(checked.claim, status(audit, checked), measured=measured)
            print(line, file=sys.stderr, flush=True)
    is_green, failed, ledger_line = not failures, len(failures), ""
    try:
        notes = audit.finish(green=is_green)
    except InputError as error:
        notes, is_green = [f"FAILED: {error}"], False
        failed += len(error.claims) if isinstance(error, UnexpectedVerdicts) else 0
        ledger_line = "; the audit FAILED, and the ledger is unchanged"
    name = printable(audit.suite.name) + (", under attack" if audit.project.attack else "")
    passed = max(len(audit.chosen) - failed - skipped, 0)
    tally = f"{name}: {passed} passed, {failed} failed, {skipped} skipped{ledger_line}"
    print("\n".join(["", *ending(audit), *failures, *notes, tally]), flush=True)
    return is_green


def _audits(folder: Path, options: AuditOptions) -> list[AuditOptions]:
    """Return the audits to run. The paper needs every ledger fresh, so --stale takes them all."""
    if not options.stale or options.suite or options.attack:
        return [options]
    project = Project(folder)
    attacks = [replace(options, attack=True)] if project.attacking.claims else []
    suites = [replace(options, suite=name) for name in project.suite_names()]
    return suites if options.keyword or not options.scope.whole else suites + attacks


def run(arguments: Namespace) -> int:
    """Run the command, and return its exit status."""
    options = AuditOptions.of(arguments)
    if arguments.model:
        project = Project(arguments.claims or CLAIMS, attack=options.attack)
        suites = audit_models.suites_of_one(arguments, project, options)
        if not options.attack:
            return audit_models.run_suites(arguments, project, suites, options)
        audits = audit_models.attacks(arguments, project, suites, options)
        passed = [_in_the_terminal(audit) for audit in audits]  # one failure stops no other
        return int(not all(passed))
    audit_models.refuse_without_model(arguments)
    folder = claims_folder(arguments)
    for each in (audits_asked := _audits(folder, options)):
        # A later suite reads the ledger that the first wrote.
        project = Project(folder, attack=each.attack)
        suite = project.suite(each.suite, allow_code=each.allow_code)
        if suite.ledger:
            audit_models.refuse_with_ledger(arguments)
            if not _in_the_terminal(Audit(project, suite, each)):
                return 1
        elif each.attack:
            (audit,) = audit_models.attacks(arguments, project, [suite], each)
            return int(not _in_the_terminal(audit))
        elif len(audits_asked) == 1:
            return audit_models.run_suites(arguments, project, [suite], each)
    return 0
