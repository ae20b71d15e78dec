import pytest

from wordpin.errors import UserError
from wordpin.pipeline.graph.fingerprint import Fingerprints

FILES = {
    "script.py": """
from wordpin.paths import Paths
from wordpin.work import work

if __name__ == "__main__":
    work(Paths().used)
""",
    "wordpin/__init__.py": "",
    "wordpin/errors.py": "class Mistake(Exception):\n    status = 2\n",
    "wordpin/paths.py": """
class Paths:
    @property
    def used(self):
        return self.folder() + "/a"

    def folder(self):
        return "data"

    def unused(self):
        return "b"
""",
    "wordpin/work.py": '''"""A module."""
from math import log
from wordpin import helpers
from wordpin.console import say
from wordpin.errors import Mistake
from wordpin.plugins import Unused

RATE: float = 0.5
OTHER = 7

class Settings:
    size: int = 3

def work(path: str) -> None:
    """A function."""
    from .lazy import later

    say("Starting.")
    if not path:
        raise Mistake("No path.")
    return log(RATE) + later() + helpers.helper() + Settings.size, f"{path!r:>{RATE}} é"

def idle():
    from wordpin.elsewhere import far
    return far + OTHER
''',
    "wordpin/helpers.py": "def helper():\n    return 10\n\ndef spare():\n    return 80\n",
    "wordpin/lazy.py": "def later():\n    return 20\n\ndef never():\n    return 30\n",
    "wordpin/elsewhere.py": "far = 40\n",
    "wordpin/plugins.py": """
import random
random.seed(50)

def register(plugin):
    return plugin

@register
def plugin():
    return 60

class Unused:
    value = 70
""",
}


@pytest.fixture
def fingerprint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wordpin").mkdir()

    def after(old="", new=""):
        assert not old or sum(text.count(old) for text in FILES.values()) == 1
        for name, text in FILES.items():
            (tmp_path / name).write_text(text.replace(old, new), encoding="utf-8")
        return Fingerprints(tmp_path / "wordpin").of((tmp_path / "script.py").relative_to(tmp_path))

    return after


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("if __name__", "# A comment.\nif __name__"),
        ("A module.", "Other words."),
        ('    """A function."""\n', ""),
        ("log(RATE) +", "log(\n        (RATE),\n    ) +"),
        ("(path: str) -> None", "(path: Unused)"),
        ("RATE: float", "RATE"),
        ("Starting.", "Here we go."),
        ('"No path."', 'f"{path} is empty."'),
        ("status = 2", "status = 3"),
        ("import log", "import exp, log"),
        ("OTHER = 7", "OTHER = 8\nNEW = 9"),
        ("return 30", "return 31"),
        ("return 80", "return 81"),
        ("far = 40", "far = 41"),
        ("value = 70", "value = 71"),
        ('return "b"', 'return "c"\n\n    def new(self):\n        return "d"'),
    ],
)
def test_an_edit_that_cannot_change_the_output_changes_no_hash(fingerprint, old, new):
    assert fingerprint(old, new) == fingerprint() != {}


@pytest.mark.parametrize(
    ("old", "new", "module"),
    [
        ("work(Paths().used)", "work(Paths().used * 2)", "script.py"),
        ("0.5", "0.6", "wordpin.work"),
        ("size: int", "size: float", "wordpin.work"),
        ("from math", "from numpy", "wordpin.work"),
        ("raise Mistake", "return Mistake", "wordpin.work"),
        ('say("Starting.")', "say(path.pop())", "wordpin.work"),
        ("return 10", "return 10.0", "wordpin.helpers"),
        ("return 20", "return 21", "wordpin.lazy"),
        ("seed(50)", "seed(51)", "wordpin.plugins"),
        ("return 60", "return 61", "wordpin.plugins"),
        ('"data"', '"other"', "wordpin.paths"),
    ],
)
def test_an_edit_to_code_that_is_reached_changes_its_modules_hash(fingerprint, old, new, module):
    assert {name for name, _ in fingerprint(old, new).items() ^ fingerprint().items()} == {module}


def test_the_hash_is_the_same_under_every_python(fingerprint):
    assert fingerprint()["wordpin.work"][:16] == "b1a3b2a37dafbf6a"


def test_a_syntax_error_is_reported_with_its_place(fingerprint):
    with pytest.raises(UserError, match=r"lazy\.py, line 2"):
        fingerprint("return 20", "return (20")
