"""Hashes the code that can change a stage's output. DVC does not follow imports itself.

That is each top-level function, class and constant that the script reaches by name, also through imports inside
functions, and each statement that runs for its effect when a module is imported. Code is hashed as a syntax tree,
without docstrings, annotations that have no effect, or the text of messages.

Code that is found only at run time, as by `importlib` or `__subclasses__`, is not seen.
"""

import ast
import hashlib
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from wordpin.errors import UserError
from wordpin.paths import PACKAGE

# These report on a stage, and cannot change what it writes.
IGNORED = {
    *(f"wordpin.{name}" for name in ("console", "errors", "events", "proxy", "startup", "telemetry", "calls")),
    *(f"wordpin.pipeline.{name}" for name in ("tracking.store", "tracking.runs", "training.shared_checkpoints")),
    "wordpin.version",
    # These choose a stage's settings, which its plan holds by value.
    *(f"wordpin.pipeline.{name}" for name in ("params", "graph.steps", "graph.template")),
}
# Every stage uses this module's class, so each of its methods counts only where its name is used.
BY_METHOD = "wordpin.paths"
EFFECTS, EVERYTHING = "", "*"  # in place of a definition's name

Definition = tuple[str, str]  # a module, and a name in it


class Fingerprints:
    """Parses each module once, however many scripts use it."""

    def __init__(self, package: Path = PACKAGE) -> None:
        self._package = package
        self._modules: dict[str, _Module | None] = dict.fromkeys(IGNORED)

    def of(self, script: Path, left_out: frozenset[str] = frozenset()) -> dict[str, str]:
        """Returns a SHA-256 for the script, by its path, and for the part that it uses of each module, by its name.

        The modules and packages in `left_out` are not followed.
        """
        start = script.as_posix()
        if start not in self._modules:
            self._modules[start] = _Module(start, script)
        hashes: dict[str, Any] = {}
        for (name, _), code in sorted(self._reached_from((start, EFFECTS), left_out).items()):
            if code.text:
                hashes.setdefault(name, hashlib.sha256()).update(code.text.encode())
        return {name: digest.hexdigest() for name, digest in hashes.items()}

    def _reached_from(self, root: Definition, left_out: frozenset[str]) -> dict[Definition, "_Code"]:
        reached: dict[Definition, _Code] = {}
        waiting, seen = {root}, set[Definition]()
        while waiting:
            seen |= waiting
            found: set[Definition] = set()
            for name, member in waiting:
                if any(f"{name}.".startswith(f"{each}.") for each in left_out) or not (module := self._module(name)):
                    continue
                found |= {(name, EFFECTS), (name.rpartition(".")[0], EFFECTS)}
                if code := module.definitions.get(member):
                    reached[name, member] = code
                    found.update(code.imports, self._used_by(code, name, module))
                elif self._module(f"{name}.{member}"):
                    found.add((f"{name}.{member}", EVERYTHING))
                else:
                    found |= {(name, each) for each in module.definitions}
            waiting = found - seen
        return reached

    def _used_by(self, code: "_Code", name: str, module: "_Module") -> Iterator[Definition]:
        paths = self._module(BY_METHOD)
        for owner, attribute in code.uses:
            if paths and f".{attribute}" in paths.definitions:
                yield BY_METHOD, f".{attribute}"
            if attribute and self._module(imported := module.imported.get(owner, "")):
                yield imported, attribute
            elif owner in module.definitions:
                yield name, owner

    def _module(self, name: str) -> "_Module | None":
        if name not in self._modules:
            path = self._file_of(name)
            self._modules[name] = _Module(name, path) if path else None
        return self._modules[name]

    def _file_of(self, module: str) -> Path | None:
        top, *rest = module.split(".")
        base = self._package.joinpath(*rest)
        candidates = (base / "__init__.py", base.with_suffix(".py")) if top == "wordpin" else ()
        # Exact case: on macOS `from wordpin.x import Output` would otherwise find x/output.py.
        return next((path for path in candidates if module.islower() and path.is_file()), None)


class _Module:
    def __init__(self, name: str, path: Path) -> None:
        try:
            body = _without_docstrings(ast.parse(path.read_bytes(), path).body)
        except SyntaxError as error:
            raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from error
        package = name if path.stem == "__init__" else name.rpartition(".")[0]
        self.definitions = {EFFECTS: _Code(package)}
        self.imported: dict[str, str] = {}  # the full name of each that is imported from wordpin
        for statement in body:
            for key, node in _definitions(statement, by_method=name == BY_METHOD):
                self.definitions.setdefault(key, _Code(package)).add(node)
                for module, member in _imported(node, package) if isinstance(node, ast.Import | ast.ImportFrom) else ():
                    self.definitions[EFFECTS].imports |= {(module, EFFECTS), (f"{module}.{member}", EFFECTS)}
                    if module.startswith("wordpin"):
                        self.imported[key] = f"{module}.{member}"
        # One of wordpin's own decorators may register what it decorates.
        defined = [node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        own = {*self.imported, *(node.name for node in defined)}
        for node in defined:
            parts = (part for decorator in node.decorator_list for part in ast.walk(decorator))
            if any(isinstance(part, ast.Name) and part.id in own for part in parts):
                self.definitions[EFFECTS].uses.add((node.name, ""))


def _definitions(node: ast.stmt, by_method: bool) -> Iterator[tuple[str, ast.stmt]]:
    """Yields a top-level statement with each name that it binds, or with EFFECTS if it binds none."""
    match node:
        case ast.Import(names):
            yield from ((alias.asname or alias.name.partition(".")[0], ast.Import([alias])) for alias in names)
        case ast.ImportFrom(module, names, level) if names[0].name != EVERYTHING:
            yield from ((alias.asname or alias.name, ast.ImportFrom(module, [alias], level)) for alias in names)
        case ast.ClassDef() if by_method:
            methods = [each for each in node.body if isinstance(each, ast.FunctionDef) and each.name[0] != "_"]
            node.body = [each for each in node.body if each not in methods]
            yield from [(node.name, node), *((f".{method.name}", method) for method in methods)]
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            yield name, node
        case ast.Assign([ast.Tuple(names)]) if all(isinstance(name, ast.Name) for name in names):
            yield from ((ast.unparse(name), node) for name in names)
        case ast.If(ast.Name("TYPE_CHECKING"), _, []):
            pass
        case _:
            yield EFFECTS, node


class _Code:
    """The statements that define one name, and what they use."""

    def __init__(self, package: str) -> None:
        self._package, self.text = package, ""
        self.uses: set[tuple[str, str]] = set()  # `a.b` as ("a", "b"), `a` as ("a", ""), `a().b` as ("", "b")
        self.imports: set[Definition] = set()

    def add(self, statement: ast.stmt) -> None:
        self.text += self._dump(statement)

    def _dump(self, node: Any, in_class: bool = False) -> str:
        """Returns a syntax tree as text that, unlike `ast.dump`'s, is the same under every version of Python."""
        if isinstance(node, list):
            return f"[{','.join(self._dump(each, in_class) for each in node)}]"
        if not isinstance(node, ast.AST):
            return ascii(node)
        match node:
            case ast.Name(name):
                self.uses.add((name, ""))
                return name
            case ast.Constant(value):
                return ascii(value)
            case ast.Attribute(ast.Name(owner), name):
                self.uses.add((owner, name))
                return f"{owner}.{name}"
            case ast.Attribute(_, name):
                self.uses.add(("", name))
            case ast.Import() | ast.ImportFrom():
                self.imports.update(_imported(node, self._package))
            case ast.FunctionDef() | ast.ClassDef():
                node.body = _without_docstrings(node.body)
            case ast.AnnAssign(target, _, value) if value and not in_class:  # a field's type decides how it is read
                node = ast.Assign([target], value)
            case ast.Raise(ast.Call() as call) | ast.Expr(ast.Call(ast.Name("say")) as call):
                call.args = [each for each in call.args if not isinstance(each, ast.Constant | ast.JoinedStr)]
            case ast.JoinedStr(parts):  # some versions add empty parts
                node.values = [part for part in parts if getattr(part, "value", None) != ""]
        ignored = ("ctx", "returns", "annotation" if isinstance(node, ast.arg) else "")
        fields = (
            f"{key}={self._dump(value, isinstance(node, ast.ClassDef))}"
            for key, value in sorted(ast.iter_fields(node))
            if key not in ignored and value not in (None, [])
        )
        return f"{type(node).__name__}({','.join(fields)})"


def _imported(node: ast.Import | ast.ImportFrom, package: str) -> list[Definition]:
    if isinstance(node, ast.Import):
        return [(alias.name, EVERYTHING) for alias in node.names]
    module = resolve_name("." * node.level + (node.module or ""), package)
    return [(module, alias.name) for alias in node.names]


def _without_docstrings(body: list[ast.stmt]) -> list[ast.stmt]:
    return [node for node in body if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))]
