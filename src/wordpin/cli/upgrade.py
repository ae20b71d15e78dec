"""The command `upgrade`."""

import argparse
import os
from collections import Counter

from wordpin.cli.common import AddCommand
from wordpin.paths import STATE, project_root


def add_commands(add_command: AddCommand) -> None:
    parser = add_command("upgrade", "Bring the project up to the installed release, and dvc.yaml up to params.yaml.")
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from wordpin.pipeline.flows.lock import project_lock
    from wordpin.pipeline.project.upgrade import plan_upgrade

    os.chdir(project_root())
    if arguments.dry_run:
        upgrade = plan_upgrade()
    else:
        with project_lock():
            (upgrade := plan_upgrade()).apply()
    changed = {path: content for path, content in upgrade.files.items() if not path.is_relative_to(STATE)}
    verbs = ("Would write", "Would delete") if arguments.dry_run else ("Wrote", "Deleted")
    lines = [f"{verbs[content is None]} {path}" for path, content in changed.items()] or ["The project is up to date."]
    counts = Counter(name.partition("@")[0] for name in upgrade.stages)
    repeated = ", ".join(name + f" ({count})" * (count > 1) for name, count in counts.items())
    print(*lines, *upgrade.notes, sep="\n")
    if repeated:
        retrained = "That retrains the writer" if "train_writer" in counts else "The writer is not retrained"
        print(f"The next `dvc repro` runs: {repeated}. {retrained}.")
    for name in upgrade.unmerged:
        print(f"{name} has your edits. Merge {name}.new into it, delete that file, and run `wordpin upgrade` again.")
    return int(bool(upgrade.unmerged))
