from wordpin.generation.writers.base import request_random
from wordpin.generation.writers.gru.encoded import EncodedPin


def test_a_requests_random_numbers_stay_the_same_while_the_rules_version_does():
    request = (EncodedPin(((7, 8), (9,)), 2),), {"sentiment": 1}
    assert request_random(3, request).integers(10**9) == 69591335
