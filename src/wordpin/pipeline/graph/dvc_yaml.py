"""Writes the stages that params.yaml wants into dvc.yaml, and checks that the two files still agree.

DVC's templates cannot leave a stage out on a condition, and refuse a parameter that the file lacks. So dvc.yaml is
written for its project. What the user has added to it stays.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml.comments import CommentedMap

from wordpin.errors import UserError
from wordpin.paths import DATA, GRAPH, METRICS, PACKAGE, PARAMS, PLAN, PLANS, RATINGS, REMOVALS, CorpusPaths, is_source
from wordpin.pipeline.graph import yaml_text
from wordpin.pipeline.graph.steps import CORPUS, MODEL, TOP_LEVEL_KEYS, Step, wanted_steps
from wordpin.pipeline.graph.template import require_upgraded, script_names
from wordpin.pipeline.graph.yaml_text import on_one_line
from wordpin.pipeline.params import Params, load_params

HEADER = b"""\
# wordpin wrote these stages for params.yaml. After you change which stages it wants, run `wordpin upgrade`.
# That keeps the stages and the dependencies that you add here.
#
# `plan` writes each stage's effective settings and a fingerprint of its code, so a comment reruns nothing.
stages: {}
"""
LINES = "stages/lines.vl.json"  # a plot with a line for each series
STUDY_PLOTS = {
    "coupled_curves.csv": ("epoch", "dev_loss", "Coupled-RNN on dev"),
    "gibbs_valid_ratio.csv": ("sweep", "valid_ratio", "Valid ratio by sweep"),
    "gibbs_log_likelihood.csv": ("log_likelihood_per_word", "share", "Sampled sentences"),
}
GENERATED_ENTRY = re.compile(r"data/|metrics/.*\$|\$\{item\.|corpora\.|(?:device|critic)$")
Definition = dict[str, Any]  # of a stage


def current_params() -> Params:
    """Loads the params.yaml of a project that is ready to run, or says how to make it ready."""
    require_upgraded()
    params = load_params(PARAMS)
    present = yaml_text.plain(GRAPH.read_bytes())["stages"]
    wanted = yaml_text.plain(updated_graph(Path(), params, GRAPH.read_bytes()))["stages"]
    for name in wanted | present:
        if not _is_fit(present.get(name), wanted.get(name)):
            raise UserError(f"The stage {name} in dvc.yaml no longer fits params.yaml. Run `wordpin upgrade`.")
    return params


def _is_fit(present: Definition | None, wanted: Definition | None) -> bool:
    """A key that a stage does not name yet is no fault, since its plan has the value."""
    if present is None or wanted is None:
        return False
    (now, keys), (then, known) = map(_without_params, (present, wanted))
    return now == then and all(key in known for key in keys)


def _without_params(stage: Definition) -> tuple[Definition, list[Any]]:
    body = stage.get("do", stage)
    return {**stage, **body, "do": None, "params": None}, body.get("params", [])


def watched_folders(params: Params) -> list[Path]:
    """Returns the folders that users add files to. They must exist, since `plan` depends on them."""
    return [REMOVALS, *([RATINGS] if any(params.corpora[name].studies for name in params.active) else [])]


def updated_graph(root: Path, params: Params, present: bytes = HEADER, typed: bytes | None = None) -> bytes:
    """Returns the text of dvc.yaml for a project. `typed` is that of its params.yaml, if the file is not there yet."""
    graph, keys = yaml_text.editable(present), yaml_text.plain(typed or (root / PARAMS).read_bytes())
    wanted, earlier, ours = dict(_stages(root, params, keys)), graph["stages"], script_names()
    stages = CommentedMap()
    for name, stage in wanted.items():
        merged = _with_users_changes(stage, json.loads(json.dumps(earlier.get(name, {}))))
        stages[name] = earlier[name] if earlier.get(name) == merged else merged
    stages.update({name: stage for name, stage in earlier.items() if name not in ours})
    users_plots = [plot for plot in graph.get("plots", []) if not _is_our_plot(plot)]
    artifacts = {name: each for name, each in graph.get("artifacts", {}).items() if not _is_our_artifact(each)}
    sections = {"stages": stages, "artifacts": _artifacts(params) | artifacts, "plots": [*_plots(params), *users_plots]}
    if not (changed := {key: value for key, value in sections.items() if graph.get(key) != value}):
        return present
    graph.update(changed)
    return yaml_text.dumped(graph)


def _stages(root: Path, params: Params, typed: dict[str, Any]) -> Iterator[tuple[str, Definition]]:
    deps = ["stages", *(folder.as_posix() for folder in watched_folders(params))]
    if PACKAGE.is_relative_to(root.resolve()) and "site-packages" not in PACKAGE.parts:
        deps.append(PACKAGE.relative_to(root.resolve()).as_posix())
    outs = [{PLANS.as_posix(): {"persist": True}}]  # DVC's run cache must never stand in for the checks
    yield PLAN, {"cmd": "python stages/plan.py", "params": [{PARAMS.name: None}], "deps": deps, "outs": outs}
    by_script: dict[str, list[Step]] = defaultdict(list)
    for step in wanted_steps(params):
        by_script[step.script].append(step)
    for script, steps in by_script.items():
        yield script, _for_each(steps, typed)


def _for_each(steps: list[Step], typed: dict[str, Any]) -> Definition:
    """Describes the steps of one script as one stage with an item for each."""
    first, items = steps[0], {step.item: {"corpus": step.corpus, "model": step.model} for step in steps}
    deps: list[str | Path] = [first.plan, *first.deps]
    for name in dict.fromkeys(name for step in steps for name in step.optional_deps):
        paths = {step.optional_deps.get(name) for step in steps}
        if len(paths) == 1 and CORPUS in (shared := first.optional_deps[name]):
            deps.append(shared)
            continue
        deps.append(f"${{item.{name}}}")
        for step in steps:  # one that has no such input names its plan again
            items[step.item][name] = step.filled(step.optional_deps.get(name, step.plan))
    items = {item: {key: value for key, value in own.items() if value} for item, own in items.items()}
    is_list = all(len(own) == 1 for own in items.values())

    def templated(text: str | Path) -> str:
        text = text.as_posix() if isinstance(text, Path) else text
        return text.replace(CORPUS, "${item}" if is_list else "${item.corpus}").replace(MODEL, "${item.model}")

    def output(path: Path) -> Any:
        options = _options_of(path)
        return {templated(path): on_one_line(options)} if options else templated(path)

    shared_keys = (key for key in first.keys if all(key in step.keys for step in steps))
    keys = (key if key in TOP_LEVEL_KEYS else f"corpora.{CORPUS}.{key}" for key in shared_keys)
    named = [key for key in keys if all(_has(typed, step.filled(key)) for step in steps)]
    body = {
        "cmd": templated(first.command),
        "params": list(map(templated, named)),
        "deps": list(map(templated, deps)),
        "outs": list(map(output, first.outs)),
        "metrics": list(map(output, first.metrics)),
    }
    listed = on_one_line(list(items)) if is_list else {item: on_one_line(own) for item, own in items.items()}
    return {"foreach": listed, "do": {key: value for key, value in body.items() if value}}


def _options_of(output: Path) -> dict[str, bool]:
    if output.is_relative_to(METRICS):
        return {"cache": False}
    if is_source(output):  # the raw files have all that was dropped or excluded
        return {"push": False}
    # DVC's run cache would bring back the output of `register` without registering anything.
    return {"persist": True} if output == CorpusPaths(CORPUS).registered else {}


def _has(values: Any, dotted_key: str) -> bool:
    for key in dotted_key.split("."):
        if not isinstance(values, dict) or key not in values:
            return False
        values = values[key]
    return True


def _with_users_changes(stage: Definition, earlier: Definition) -> Definition:
    """Keeps what a user has added to one of wordpin's stages: entries, keys like `frozen`, a command's prefix."""
    body, before = dict(stage.get("do", stage)), earlier.get("do", earlier)
    for key, value in before.items():
        if key in ("params", "deps", "outs", "metrics", "plots"):
            own = body.get(key, [])
            added = [entry for entry in value if entry not in own and not GENERATED_ENTRY.match(_first_key(entry))]
            body |= {key: [*own, *added]} if added else {}
        elif key == "cmd":
            prefix, is_ours, _ = str(value).partition("python stages/")
            body[key] = prefix + body[key] if is_ours else body[key]
        elif key not in ("matrix", "always_changed"):  # earlier releases wrote these two
            body[key] = value
    return stage | {"do": body} if "do" in stage else body


def _first_key(entry: str | dict[str, Any]) -> str:
    return entry if isinstance(entry, str) else next(iter(entry))


def _artifacts(params: Params) -> dict[str, Any]:
    """DVC allows only small letters, digits and hyphens in an artifact's name."""
    paths = {name.lower().replace("_", "-"): CorpusPaths(name).generator.as_posix() for name in params.active}
    return {f"{name}-generator": {"path": path, "type": "model"} for name, path in paths.items()}


def _is_our_artifact(artifact: dict[str, Any]) -> bool:
    path = Path(artifact["path"])
    return path == CorpusPaths(path.parent.name).generator


def _plots(params: Params) -> Iterator[dict[str, Any]]:
    for name in params.active:
        paths, corpus = CorpusPaths(name), params.corpora[name]
        if corpus.writer != "endpoint":
            curves = {
                "x": "epoch",
                "y": ["train_loss", "dev_loss"],
                "y_label": "loss",
                "title": f"The writer of {name}",
            }
            yield {(paths.writer / "history.json").as_posix(): curves}
        for file, (x, y, title) in STUDY_PLOTS.items() if corpus.studies else ():
            yield {paths.metric(file).as_posix(): {"template": LINES, "x": x, "y": y, "title": title}}


def _is_our_plot(plot: str | dict[str, Any]) -> bool:
    path = Path(_first_key(plot))
    return path.name in STUDY_PLOTS or path.match(f"{DATA}/*/writer/history.json")
