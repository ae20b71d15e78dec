"""The files that make a folder a project, and the record of which release they came from.

The scripts call private parts of the package, so they must be of the installed release. A project records the release
that it has, and the hash of each file that it was given, by which `wordpin upgrade` tells a user's edits.
"""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wordpin.errors import UserError
from wordpin.paths import PACKAGE, TEMPLATE
from wordpin.storage import read_json
from wordpin.version import __version__

SCRIPTS = ("stages/*.py", "stages/*.json", "flows/*.py")
SUPPORT_FILES = (".gitignore", ".gitattributes", ".dvcignore", ".dvc/config", ".dvc/.gitignore")
ORIGIN = Path("stages/.origin.json")
UPGRADE = f"This project's pipeline is not that of the installed wordpin, {__version__}. Run `wordpin upgrade`."


def scripts() -> dict[str, bytes]:
    """Returns the content of each script by its path in a project."""
    paths = sorted(path for pattern in SCRIPTS for path in TEMPLATE.glob(pattern) if path.name[0] != ".")
    return {path.relative_to(TEMPLATE).as_posix(): path.read_bytes() for path in paths}


def script_names() -> set[str]:
    """Returns the names of the stages that are wordpin's, and not a user's."""
    return {path.stem for path in TEMPLATE.glob("stages/*.py")}


def hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def origin() -> dict[str, Any]:
    """Returns the record for a project that has the installed release's scripts.

    `plan` depends on it, so it has a hash of the package too: other code under the same release number counts.
    """
    modules = sorted(path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "template"))
    package = hash_of(b"".join(path.read_bytes() for path in modules))
    return {"release": __version__, "package": package, "sha256": _script_hashes()}


def is_upgraded() -> bool:
    """Whether the project in the current folder has the installed release's scripts. wordpin's checkout always has."""
    if not ORIGIN.exists():
        return True
    recorded = read_json(ORIGIN)
    return recorded.get("release") == __version__ and recorded["sha256"] == _script_hashes()


def require_upgraded() -> None:
    if not is_upgraded():
        raise UserError(UPGRADE)


def with_rules(present: bytes, name: str, further: Iterable[str] = ()) -> bytes:
    """Returns a file of patterns, such as .gitignore, with those of the template's that it lacks, and further ones."""
    rules = [line for line in (TEMPLATE / name).read_text().splitlines() if line and not line.startswith("#")]
    missing = [rule for rule in map(os.fsencode, [*rules, *further]) if rule not in present.splitlines()]
    return present + b"\n".join([b"", *missing, b""]) if missing else present


def _script_hashes() -> dict[str, str]:
    return {name: hash_of(content) for name, content in scripts().items()}
