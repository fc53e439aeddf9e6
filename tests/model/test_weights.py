"""Each weight has a body that comes out right with it, and otherwise without it."""

import pytest

from scrapy_charset import Options, resolve
from scrapy_charset.model.weights import set_weight, weights
from tests.cases import body_of, cases

CASES = {case["weight"]: case for case in cases("weights.jsonl")}


@pytest.mark.parametrize("name", list(weights()))
def test_a_body_comes_out_wrong_without_the_weight(name, request):
    case, fitted = CASES[name], weights()[name]

    def outcome():
        options = Options(hint=case.get("hint"))
        found = resolve(body_of(case), case["content_type"], case["url"], options=options)
        return [found.text, found.provenance.status, "unsure" in found.provenance.findings]

    assert outcome() == case["outcome"]
    request.addfinalizer(lambda: set_weight(name, fitted))
    set_weight(name, case["off"])
    assert outcome() != case["outcome"]
