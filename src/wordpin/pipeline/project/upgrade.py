"""Brings the project in the current folder up to the installed release, and dvc.yaml into line with params.yaml.

An upgrade is worked out whole before anything is written. Each file is then replaced in one step, and the record of the
release comes last, so an upgrade that was interrupted can simply be run again.
"""

import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from wordpin.lineage.git import earlier_contents
from wordpin.lineage.lock import Lock
from wordpin.lineage.pointers import write_pointer
from wordpin.lineage.versions import local_records
from wordpin.paths import GRAPH, LOCK, PARAMS, STATE, TEMPLATE
from wordpin.pipeline.graph import template, yaml_text
from wordpin.pipeline.graph.dvc_yaml import updated_graph, watched_folders
from wordpin.pipeline.graph.steps import wanted_steps
from wordpin.pipeline.graph.template import ORIGIN, hash_of
from wordpin.pipeline.params import Params, load_params
from wordpin.pipeline.project.params_edit import with_critic_choice
from wordpin.pipeline.project.placeholders import is_placeholder, placeholder_file
from wordpin.pipeline.staleness import with_downstream, with_other_plan
from wordpin.storage import json_bytes, read_json, write_bytes

GRAPH_BACKUP = STATE / "dvc.yaml.before-upgrade"
REWRITES_LINE_ENDS = b"* text=auto eol=lf"  # release 0.1.0's rule, which let git change a corpus


@dataclass
class Upgrade:
    files: dict[Path, bytes | None] = field(default_factory=dict)  # in the order of writing. None deletes a file
    notes: list[str] = field(default_factory=list)
    unmerged: list[str] = field(default_factory=list)  # the scripts that the user must merge by hand
    stages: list[str] = field(default_factory=list)  # that the next run repeats
    adds_pointers: bool = False

    def put(self, path: Path, content: bytes | None) -> None:
        if content != (path.read_bytes() if path.is_file() else None):
            self.files[path] = content

    def apply(self) -> None:
        for record in local_records(Path()) if self.adds_pointers else ():
            write_pointer(record)
        for path, content in self.files.items():
            if content is not None:
                write_bytes(path, content)
                continue
            path.unlink(missing_ok=True)
            with suppress(OSError):  # its folder holds other files
                path.parent.rmdir()


def plan_upgrade() -> Upgrade:
    """Works out what an upgrade would change. It writes nothing."""
    upgrade, recorded = Upgrade(), read_json(ORIGIN) if ORIGIN.exists() else {"sha256": {}}
    is_checkout = Path.cwd().resolve() == TEMPLATE
    typed = with_critic_choice(PARAMS.read_bytes())
    params = load_params(PARAMS, typed)
    if not is_checkout:
        _renew_scripts(upgrade, recorded["sha256"])
        _renew_support_files(upgrade)
        if "release" not in recorded:  # releases before 0.4.0 did not record theirs
            upgrade.notes += _changed_defaults(params, typed)
            upgrade.adds_pointers = True
    upgrade.put(PARAMS, typed)
    upgrade.stages = _stages_to_repeat(upgrade, params)
    follow_params(upgrade, params, typed)
    if not is_checkout and not upgrade.unmerged:
        upgrade.put(ORIGIN, json_bytes(template.origin()))
    return upgrade


def follow_params(upgrade: Upgrade, params: Params, typed: bytes) -> None:
    """Adds the changes that give the project the stages which its settings want, and no trace of others."""
    for folder in watched_folders(params):
        upgrade.put(folder / ".gitkeep", b"")
    if (graph := updated_graph(Path(), params, GRAPH.read_bytes(), typed)) != GRAPH.read_bytes():
        upgrade.put(GRAPH_BACKUP, GRAPH.read_bytes())
        upgrade.put(GRAPH, graph)
    if not LOCK.exists():
        return
    lock, wanted, ours = Lock.load(LOCK), {step.name for step in wanted_steps(params)}, template.script_names()
    inactive = params.corpora.keys() - params.active  # their results wait for them
    content = yaml_text.editable(LOCK.read_bytes())
    for name, stage in lock.stages.items():
        script, _, item = name.partition("@")
        if item and script in ours and name not in wanted and inactive.isdisjoint([item, item.rpartition("-")[0]]):
            for out in (out.path for out in stage.outs if is_placeholder(out.path)):
                upgrade.put(placeholder_file(out), None)
            del content["stages"][name]
    if len(content["stages"]) < len(lock.stages):
        upgrade.put(LOCK, yaml_text.dumped(content, is_lock=True))


def _renew_scripts(upgrade: Upgrade, given: dict[str, str]) -> None:
    scripts = template.scripts()
    for name, new in scripts.items():
        path, beside = Path(name), Path(f"{name}.new")
        present = path.read_bytes() if path.exists() else None
        if present is None or present == new or hash_of(present) == given.get(name):
            upgrade.put(path, new)
        elif hash_of(new) == given.get(name) or _was_merged(path, new):
            continue  # the user has edited it, and has nothing new to take in
        elif (merged := _merged(path, given.get(name), new)) is not None:
            upgrade.put(path, merged)
            upgrade.notes.append(f"{name} has your edits, and was merged with this release's script.")
        else:
            upgrade.put(beside, new)
            upgrade.put(_offer_record(path), hash_of(new).encode())
            upgrade.unmerged.append(name)
    for path in (Path(name) for name in given.keys() - scripts.keys() - {GRAPH.name}):
        if path.exists() and hash_of(path.read_bytes()) == given[path.as_posix()]:
            upgrade.put(path, None)


def _offer_record(script: Path) -> Path:
    return STATE / "offered" / script


def _was_merged(script: Path, new: bytes) -> bool:
    """Whether this version of a script was put beside the user's, who has since deleted it."""
    record = _offer_record(script)
    return record.exists() and record.read_text() == hash_of(new) and not Path(f"{script}.new").exists()


def _merged(script: Path, given: str | None, new: bytes) -> bytes | None:
    """Merges the user's script with the new one. That needs the script as it was given, from git's history."""
    base = next((content for content in earlier_contents(script) if hash_of(content) == given), None)
    if base is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        write_bytes(old := Path(folder, "old"), base)
        write_bytes(theirs := Path(folder, "new"), new)
        result = subprocess.run(["git", "merge-file", "--stdout", script.resolve(), old, theirs], capture_output=True)
    return None if result.returncode else result.stdout


def _renew_support_files(upgrade: Upgrade) -> None:
    for path in (Path(".gitignore"), Path(".dvcignore")):
        upgrade.put(path, template.with_rules(path.read_bytes() if path.exists() else b"", path.name))
    attributes = Path(".gitattributes")
    lines = attributes.read_bytes().splitlines(keepends=True) if attributes.exists() else []
    if any(line.strip() == REWRITES_LINE_ENDS for line in lines):
        rules = (TEMPLATE / attributes).read_bytes()
        upgrade.put(attributes, b"".join(rules if line.strip() == REWRITES_LINE_ENDS else line for line in lines))
        upgrade.notes.append(
            "git now keeps a corpus's line ends. If your corpus is in git, run `git add --renormalize .`, and commit."
        )


def _changed_defaults(params: Params, typed: bytes) -> list[str]:
    """Names the defaults that release 0.4.0 changed, where the settings rely on them. Each was a fault, and stays."""
    notes, blocks = [], yaml_text.plain(typed)["corpora"]
    for name in params.active:
        if "personal" not in blocks[name].get("read", {}):
            notes.append(f"corpora.{name}.read.personal is now drop by default. It was keep.")
        if not params.corpora[name].generator.writer and params.corpora[name].writer != "gru":
            notes.append(f"corpora.{name}.generator.writer is now pretrained by default. It was gru.")
        if not params.corpora[name].retraining.push_source:
            notes.append(f"The raw files of {name} are pushed only with retraining.push_source: true.")
    return notes


def _stages_to_repeat(upgrade: Upgrade, params: Params) -> list[str]:
    steps = list(wanted_steps(params))
    if not LOCK.exists() or not all(step.script_path.exists() for step in steps):
        return [step.name for step in steps]
    lock = Lock.load(LOCK)
    commands = {name: stage.command for name, stage in lock.stages.items()}
    stale = with_other_plan(params, lock)
    stale |= {step.name for step in steps if step.script_path in upgrade.files}
    stale |= {step.name for step in steps if not commands.get(step.name, "").endswith(step.filled(step.command))}
    return [step.name for step in with_downstream(params, stale)]
