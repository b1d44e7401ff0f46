"""The ``mazeclaims`` command. This package parses arguments and prints, and does no other work.

Each subcommand is the module of its name: the module's docstring is its help, ``configure`` adds
its arguments, and ``run`` carries it out. The modules that ``COMMANDS`` does not list
are helpers of those. Start reading at ``main``, below.

Only the subcommand that is named is imported, and it imports torch only when it runs. So the
command starts at once.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from mazeclaims._util.errors import InputError, printable
from mazeclaims._util.garbage import collect_seldom

COMMANDS = "audit report evidence solve generate models train sweep init diff export".split()  # noqa: SIM905


def _discard_output() -> None:
    """Drop unwritten output, which Python would try to flush at exit, with a second error."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand, and turn the failures that a user can mend into one line each.

    Args:
        argv: The words after ``mazeclaims``. None takes them from the command line.

    Returns:
        The exit status.
    """
    collect_seldom()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, redirected output has a code page that lacks most letters of other scripts.
        # Such a letter in a path or a claim is then escaped, as it is on standard error.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="mazeclaims", description="Maze-solving transformers, and the claims made about them."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    words = sys.argv[1:] if argv is None else argv
    for name in [name for name in words[:1] if name in COMMANDS] or COMMANDS:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    try:
        status: int = arguments.run(arguments) or 0
        sys.stdout.flush()
    except InputError as error:
        print(f"mazeclaims: {printable(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("mazeclaims: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `mazeclaims solve ... | head`
        _discard_output()
        return 141
    except OSError as error:
        # Every file that we open reports its own faults by name, so this is most often our output.
        _discard_output()
        place = printable(error.filename or "the output")
        print(f"mazeclaims: {place}: {error.strerror or error}", file=sys.stderr)
        return 1
    return status
