import random

from scrapy_charset.model.text_model import costs_of
from tests.formats.documents import prose


def test_the_cost_of_a_text_does_not_depend_on_those_scored_with_it():
    rng = random.Random(0)
    texts = [prose(rng)[rng.randrange(5) : rng.randrange(6, 30)] for _ in range(300)]
    assert costs_of(texts) == [costs_of([text])[0] for text in texts]
