import pytest

from wordpin.data_sets.figures import Labelled


@pytest.fixture
def labelled():
    """Makes a labelled sentence from its text and its label."""
    return lambda text, value: Labelled(text, text.split(), value)
