"""Errors that are shown as one message, without a traceback."""


class WordpinError(Exception):
    exit_status = 1


class UserError(WordpinError, ValueError):
    """A mistake in a setting, a file or a request."""

    exit_status = 2


class CheckError(WordpinError):
    """The work was done and its result did not pass."""
