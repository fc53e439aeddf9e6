"""Encodings in which ASCII is not itself: UTF-16, UTF-32, and EBCDIC where a label names it."""

from functools import lru_cache

from scrapy_charset.decoding import LOST, WIDE, decode, is_ascii_compatible, is_shifted
from scrapy_charset.detect.priors import LabelWeights
from scrapy_charset.detect.race import likeliest_encoding
from scrapy_charset.detect.structure import count_controls, is_mostly_text, unpadded_head
from scrapy_charset.detect.verdict import Verdict, weigh
from scrapy_charset.document import Document
from scrapy_charset.model.text_model import cost_with_controls
from scrapy_charset.model.weights import weights
from scrapy_charset.options import Options
from scrapy_charset.provenance import Detection

MOST_LOST_SHARE = 1 / 16
# A few CJK characters in UTF-16 can be all ASCII bytes; more than this cannot.
SHORTEST_ASCII = 16


def judge_wide(
    document: Document, has_controls: bool, label_weights: LabelWeights, options: Options
) -> Verdict | None:
    """Such an encoding, if its reading is text, and better text than the bytes read singly."""
    named = _named_unlike_ascii(label_weights)
    if not has_controls and not named:
        return None
    head = unpadded_head(document.body)
    controls = count_controls(head)
    if not controls and not (named and (0 < len(head) <= SHORTEST_ASCII or not head.isascii())):
        return None
    readings = {name: decode(head, name) for name in (*named, *WIDE) if options.permits(name)}
    most = weights()["wide_character"]
    costs = {
        name: cost - named.get(name, 0)
        for name, text in readings.items()
        if text.count(LOST) <= 1 + MOST_LOST_SHARE * len(text)
        for cost in [cost_with_controls(text)]
        if name in named or cost < most * (len(text) + 1)
    }
    if not costs:
        return None
    if is_mostly_text(head):
        narrow = decode(head, likeliest_encoding(document, options))
        if cost_with_controls(narrow) < min(costs.values()):
            return None
    return weigh(costs, Detection(min(costs, key=costs.__getitem__), "structure"))


@lru_cache(maxsize=256)
def _named_unlike_ascii(label_weights: LabelWeights) -> dict[str, float]:
    return {
        n: bits for n, bits in label_weights if not is_ascii_compatible(n) and not is_shifted(n)
    }
