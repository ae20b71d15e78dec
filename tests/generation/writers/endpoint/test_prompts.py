"""A request as instructions for a chat model."""

from wordpin.generation.writers.endpoint.prompts import messages_for


def test_a_prompt_has_all_that_was_asked_for(constraints_of):
    constraints = constraints_of(words=["book@3", "run|ran"], pos={"book": "verb"}, ban="film", labels={"mood": "sad"})
    assert messages_for(constraints, list(constraints.plan.pins), [])[-1]["content"] == (
        'Write a sentence of 5 to 8 words that uses "book" and either "ran" or "run". Word number 3 is "book". '
        'Use "book" as a verb. Its mood is clearly "sad". Do not use: film.'
    )
