"""What the tests of each release share."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.end_to_end.project import Project

FORGOTTEN = "The cast hid the blue key under the piano."


def enter(folder, monkeypatch):
    """Makes an unpacked project the current folder, and a git repository again."""
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(folder / ".dvc/tmp/site"))
    subprocess.run(["git", "init", "--quiet"], check=True)
    return Project(folder)


def keep_word_level_writer(params):
    """Takes the upgrade step for settings that name no writer."""
    if "writer:" not in (text := params.read_text()):
        params.write_text(text.replace("    generator:\n", "    generator:\n      writer: gru\n"))


def rows_of(result):
    assert result.status == 0, result.out + result.err
    assert result.rows
    return result.rows


def problems_of(status, output):
    """Returns what `verify` found."""
    *problems, summary = output.splitlines() or [""]
    assert re.match(r"[1-9][\d,]* files hashed", summary), output
    assert status == bool(problems), output
    return problems


def assert_checked(result, release, count):
    """Replay names the release for each written line. Returns the messages of those that today's rules fault."""
    *lines, summary = result.out.splitlines()
    assert result.status == 1 and f" of {count} sentences replayed exactly" in summary, result.out + result.err
    assert len(lines) == count - int(summary.split()[0])
    assert all("not regenerated" in line and f"release {release} (commit " in line for line in lines)
    return [line for line in lines if not line.endswith("it meets its constraints")]
