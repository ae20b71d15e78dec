import pytest

from wordpin.generation.bundle import Bundle


@pytest.fixture(scope="module")
def champion(bundle):
    return Bundle.load(bundle)


@pytest.fixture(scope="module")
def unseen(generator):
    return [sentence.tokens for sentence in generator.generate("music", n=20)]
