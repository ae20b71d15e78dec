from wordpin.generation.writers.model_info import info_without_corpus
from wordpin.server.page_routes import safe_ones


def test_source_can_hide_neighbours_that_are_not_safe():
    nearest = [{"text": "They KILLED the plot."}, {"text": "We liked the plot."}]
    assert safe_ones(nearest, info_without_corpus(4)) == nearest[1:]
