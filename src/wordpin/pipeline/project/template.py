"""The files that make a folder a project. They are this repository's own: a wheel carries them as `template/`.

Stage scripts call private parts of the package, so they must keep step with it. A project remembers the hash of
each file that it was given, and after an upgrade `plan` renews those that the user has not edited.
"""

import hashlib
import os
from pathlib import Path

from wordpin import events
from wordpin.console import say
from wordpin.paths import FORMER_GRAPH
from wordpin.pipeline.upgrade import graph_shapes
from wordpin.storage import read_json, write_bytes, write_json

PACKAGE = Path(__file__).resolve().parents[2]
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parents[1]
PIPELINE_FILES = ("dvc.yaml", "stages/*.py", "stages/*.json", "flows/*.py")
SUPPORT_FILES = (".gitignore", ".gitattributes", ".dvcignore", ".dvc/config", ".dvc/.gitignore")
ORIGIN = "stages/.origin.json"
OLD_ATTRIBUTES = b"* text=auto eol=lf"


def pipeline_files() -> dict[str, bytes]:
    paths = sorted(path for pattern in PIPELINE_FILES for path in TEMPLATE.glob(pattern) if path.name[0] != ".")
    return {path.relative_to(TEMPLATE).as_posix(): path.read_bytes() for path in paths}


def remember_origin(project: Path, files: dict[str, bytes]) -> None:
    write_json(project / ORIGIN, {"sha256": {name: _hash(content) for name, content in files.items()}})


def _keep_line_ends(path: Path) -> None:
    """Release 0.1.0's rule let git rewrite a corpus with CRLF line ends. The user's own rules stay."""
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    if any(line.strip() == OLD_ATTRIBUTES for line in lines):
        rules = (TEMPLATE / path.name).read_bytes()
        write_bytes(path, b"".join(rules if line.strip() == OLD_ATTRIBUTES else line for line in lines))
        say(
            f"Renewed {path.name}, so that git keeps a corpus's line ends. If your corpus is in git, run "
            "`git add --renormalize .` in the folder where you trained, and commit."
        )


def follow_upgrade(project: Path) -> None:
    (project / FORMER_GRAPH).unlink(missing_ok=True)
    if not (project / ORIGIN).exists():
        return
    _keep_line_ends(project / ".gitattributes")
    given, files = read_json(project / ORIGIN)["sha256"], pipeline_files()
    changed = [name for name in files if _hash(files[name]) != given.get(name)]
    for name in changed:
        path = project / name
        if not path.exists() or _hash(path.read_bytes()) == given.get(name):
            # A flow reads the graph after this stage. DVC by itself has read it already.
            if name == "dvc.yaml" and "DVC_STAGE" in os.environ and events.VARIABLE not in os.environ:
                write_json(project / FORMER_GRAPH, {"stages": graph_shapes()})
            write_bytes(path, files[name])
            say(f"Renewed {name} for this release of wordpin.")
        elif path.read_bytes() != files[name]:
            say(f"{name} has your edits, so it was left alone. This release's version is {TEMPLATE / name}.")
    if changed:
        remember_origin(project, files)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
