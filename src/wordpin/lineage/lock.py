"""Reads the project's or a version's `dvc.lock`, which has the hash of what each stage read and wrote."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from wordpin.errors import CheckError, UserError
from wordpin.paths import CorpusPaths


class LockedFile(NamedTuple):
    path: str
    md5: str  # a folder's ends in ".dir", and names the listing of its files
    size: int | None

    def is_hashed(self) -> bool:
        """Whether it has an MD5. DVC knows a URL in a user's stage only by an ETag, which cannot be checked."""
        return bool(self.md5)

    def overlaps(self, path: str) -> bool:
        return PurePosixPath(path).is_relative_to(self.path) or PurePosixPath(self.path).is_relative_to(path)


class LockedStage(NamedTuple):
    command: str
    deps: list[LockedFile]
    outs: list[LockedFile]


@dataclass(frozen=True)
class Lock:
    path: Path
    stages: dict[str, LockedStage]

    @classmethod
    def load(cls, path: Path) -> Self:
        if not path.exists():
            raise UserError(f"There is no {path}, so nothing has been run. Run `dvc repro`.")
        try:
            stages = {
                name: LockedStage(
                    stage["cmd"],
                    *(
                        [LockedFile(e["path"], str(e.get("md5", "")), e.get("size")) for e in stage.get(k, [])]
                        for k in ("deps", "outs")
                    ),
                )
                for name, stage in YAML(typ="safe").load(path)["stages"].items()
            }
        except (YAMLError, LookupError, TypeError, AttributeError) as error:
            raise CheckError(f"{path} is damaged ({error!r:.200}).") from error
        return cls(path, stages)

    def makers(self, path: str) -> list[str]:
        """Returns the stages that wrote this path, a folder that contains it, or a file inside it."""
        return [name for name, stage in self.stages.items() if any(out.overlaps(path) for out in stage.outs)]

    def version_outputs(self, corpus: str, last: Sequence[str] = ("bundle", "generator_metrics")) -> list[LockedFile]:
        """Returns the outputs in DVC's cache that these stages of a corpus, and all before them, wrote."""
        names = self.upstream([name for script in last if (name := f"{script}@{corpus}") in self.stages])
        outs = (out for name in names for out in self.stages[name].outs if out.md5)
        return [out for out in outs if PurePosixPath(out.path).is_relative_to(CorpusPaths(corpus).data.as_posix())]

    def upstream(self, names: list[str]) -> list[str]:
        """Returns these stages and all that they depend on, earliest first."""
        found: dict[str, None] = {}

        def visit(name: str) -> None:
            if name not in found:
                for dep in self.stages[name].deps:
                    for maker in self.makers(dep.path):
                        visit(maker)
                found[name] = None

        for name in names:
            visit(name)
        return list(found)
