"""Which of the package's modules a script uses, and their hashes. DVC does not follow imports itself."""

import ast
import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def fingerprint(script: Path) -> dict[str, str]:
    """The SHA-256 of each module that `script` imports, directly or not, by module name."""
    found: dict[str, str] = {}
    waiting = set(_imports(script))
    while waiting:
        name = waiting.pop()
        if name not in found and (path := _file_of(name)):
            found[name] = hashlib.sha256(path.read_text(encoding="utf-8").encode()).hexdigest()
            waiting |= {*_imports(path), name.rpartition(".")[0]}
    return dict(sorted(found.items()))


@cache
def _imports(path: Path) -> frozenset[str]:
    """Those at the top of the file. An import inside a function is for something that stages do not do."""
    names: set[str] = set()
    for node in ast.parse(path.read_bytes(), path).body:
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return frozenset(names)


def _file_of(module: str) -> Path | None:
    top, *rest = module.split(".")
    base = PACKAGE.joinpath(*rest)
    candidates = (base / "__init__.py", base.with_suffix(".py")) if top == PACKAGE.name else ()
    # Exact case: on macOS `from wordpin.x import Output` would otherwise find x/output.py.
    return next((path for path in candidates if path.is_file() and module.islower()), None)
