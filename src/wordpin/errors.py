"""Errors that are shown as one message, without a traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from wordpin.events import emit


class WordpinError(Exception):
    exit_status = 1


class UserError(WordpinError, ValueError):
    """A mistake in a setting, a file or a request."""

    exit_status = 2


class SetupError(UserError):
    """A mistake that no request can get past, such as a wrong key for an endpoint."""


class CheckError(WordpinError):
    """A check of the data or of a result failed."""


class TransientError(WordpinError):
    """A fault that is worth a retry, such as a server that does not answer."""


class ShortfallWarning(UserWarning):
    """Fewer sentences were found than were asked for."""


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turns an expected error into one message and an exit status. It wraps the whole of a command or a stage."""
    try:
        yield
    except BrokenPipeError:  # as after `| head`
        sys.stdout = None
        sys.exit(141)
    except (WordpinError, OSError) as error:
        kind = next((kind for kind in (UserError, CheckError) if isinstance(error, kind)), TransientError)
        if not emit(kind.__name__, str(error)):
            print(f"wordpin: {error}", file=sys.stderr)
        sys.exit(error.exit_status if isinstance(error, WordpinError) else 1)
    except ModuleNotFoundError as error:
        if not error.name or error.name.startswith("wordpin"):
            raise
        message = f"This needs {error.name}, which a serve-only install lacks. Install all of wordpin."
        print(f"wordpin: {message}", file=sys.stderr)
        sys.exit(UserError.exit_status)
    except KeyboardInterrupt:
        sys.exit(130)
