"""Faults that a user can put right, and claims that a model cannot be put to."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""


class NotApplicable(Exception):
    """The claim needs something that this model lacks. The message says what."""


class Unreadable(InputError, NotApplicable):
    """A prompt that this model cannot take. An audit leaves out the claims that need it."""


def printable(text: object) -> str:
    """One line, in which no character can control a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))
