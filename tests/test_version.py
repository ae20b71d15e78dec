import subprocess
import sys

from wordpin import __version__

WITHOUT_METADATA = """
import importlib.metadata, sys
found = importlib.metadata.Distribution.from_name.__func__
def from_name(cls, name):
    return found(cls, "no such package" if name == "wordpin" else name)
importlib.metadata.Distribution.from_name = classmethod(from_name)
import wordpin
print(wordpin.Generator.load(sys.argv[1]).generate(n=1)[0].receipt["platform"]["wordpin"])
"""


def test_the_command_prints_it(wordpin):
    assert wordpin("--version")[:2] == (0, f"wordpin {__version__}\n")


def test_a_receipt_has_it_where_wordpin_is_not_installed(bundle):
    assert subprocess.check_output([sys.executable, "-c", WITHOUT_METADATA, bundle], text=True).strip() == __version__
