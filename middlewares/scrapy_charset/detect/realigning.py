"""In a two-byte encoding, a bad byte puts every later character of its word out of step."""

import re

from scrapy_charset.decoding import DELIMITERS, LOST, decode
from scrapy_charset.model.text_model import cost_of
from scrapy_charset.model.weights import weights
from scrapy_charset.provenance import Step
from scrapy_charset.repair_log import RepairLog

LONGEST_RUN = 600
# Each realignment tries every place in a word; a page that needs more than this is beyond help.
MOST_REALIGNMENTS = 50

# Whole words, because delimiters reset the decoder. A wrong step can also swallow a letter.
_INSIDE = b"[^%b]" % re.escape(DELIMITERS)
_WORD = re.compile(b"(?<!%b)%b{3,%d}+(?!%b)" % (_INSIDE, _INSIDE, LONGEST_RUN, _INSIDE))


def realign(body: bytes, text: str, encoding: str, log: RepairLog) -> str:
    if not 0 < text.count(LOST) <= MOST_REALIGNMENTS:
        return text
    pieces, copied = list[str](), 0
    for found in _WORD.finditer(body):
        reading = "" if found[0].isascii() else decode(found[0], encoding)
        if LOST in reading and (best := _best_reading(found[0], reading, encoding)) != reading:
            log.note(Step.REALIGNED, encoding, encoding, 1, reading, best)
            pieces += decode(body[copied : found.start()], encoding), best
            copied = found.end()
    return "".join([*pieces, decode(body[copied:], encoding)]) if pieces else text


def _best_reading(word: bytes, reading: str, encoding: str) -> str:
    costs = {reading: cost_of(reading) - weights()["realignment"]}
    for place, byte in enumerate(word):
        if byte > 127 and LOST not in (head := decode(word[:place], encoding)):
            option = head + LOST + decode(word[place + 1 :], encoding)
            costs.setdefault(option, cost_of(option))
    return min(costs, key=costs.__getitem__)
