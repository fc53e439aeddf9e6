"""Fit doubt.toml on held-out text, also in encodings and languages that the model does not have."""

import random
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scrapy_charset import resolve
from scrapy_charset.decoding import BEYOND_ASCII, decode, python_codec
from scrapy_charset.detect.doubt import doubt_weights, features_of
from scrapy_charset.document import Document
from scrapy_charset.model import byte_model
from scrapy_charset.model.hypotheses import hypotheses
from training.held_out import fields_by_language
from training.weights import write_numbers

FILES_PER_KIND = 2500
FIELDS_PER_FILE = (1, 2, 5, 15, 40)
# Our estimates for files that are neither ASCII nor Unicode.
SHARES = {"modelled": 0.85, "other language": 0.08, "other encoding": 0.07}
CALIBRATION_EDGES = (0, 0.5, 0.8, 0.9, 0.99, 1.01)


class File(NamedTuple):
    kind: str
    data: bytes
    text: str


def files(seed: int) -> Iterator[File]:
    rng, fields = random.Random(seed), fields_by_language()
    known = [h for h in hypotheses(with_old=True) if h.language in fields]
    encodings = list(dict.fromkeys(h.encoding for h in known))
    others = [name for name in fields if name not in {h.language for h in known}]

    def text_in(language: str) -> str:
        return "\n".join(rng.choices(fields[language], k=rng.choice(FIELDS_PER_FILE)))

    for _ in range(FILES_PER_KIND):
        [hypothesis] = rng.choices(known, [2 ** (-h.rarity / 3) for h in known])
        yield from _encoded("modelled", text_in(hypothesis.language), [hypothesis.encoding])
        yield from _encoded("other language", text_in(rng.choice(others)), rng.sample(encodings, 9))
        yield from _in_own_table(rng, text_in(rng.choice(list(fields))), rng.choice(encodings))


def _encoded(kind: str, text: str, encodings: list[str]) -> Iterator[File]:
    for encoding in encodings:
        data = text.encode(python_codec(encoding), "ignore")
        if not data.isascii() and len(kept := decode(data, encoding)) > 0.98 * len(text):
            yield File(kind, data, kept)
            return


def _in_own_table(rng: random.Random, text: str, like: str) -> Iterator[File]:
    """A national table keeps what it can of a common one, and puts its own letters in a row."""
    table: dict[int, int] = {}
    letters = sorted(set(BEYOND_ASCII.findall(text)))
    for letter in letters:
        with suppress(UnicodeEncodeError, TypeError):
            table[ord(letter)] = ord(letter.encode(python_codec(like)))
    start = rng.randrange(0x80, 0xE0)
    free = [b for b in (*range(start, 0x100), *range(0x80, start)) if b not in table.values()]
    own = [ord(letter) for letter in letters if ord(letter) not in table]
    if 0 < len(own) <= len(free):
        data = text.translate(table | dict(zip(own, free, strict=False))).encode("latin-1")
        yield File("other encoding", data, text)


def _weights_of(some: list[File]) -> list[float]:
    counts = {kind: sum(file.kind == kind for file in some) for kind in SHARES}
    return [SHARES[file.kind] / counts[file.kind] for file in some]


def fit() -> None:
    """Logistic regression, by Newton's method. A right rival is no case for doubt."""
    some = list(files(seed=0))
    rarities = [h.rarity for h in hypotheses(with_old=True)]
    rows, outcomes = [], []
    for file in some:
        high = Document(file.data).high
        column = int((byte_model.score_sample(high, with_old=True)[:-1] + rarities).argmin())
        rows.append(features_of(byte_model.misfits(high, column, with_old=True)))
        found = resolve(file.data, repair=False).provenance
        named = filter(None, (found.encoding, *dict(found.runners_up)))
        outcomes.append(all(decode(file.data, name) != file.text for name in named))
    features = np.array([list(row.values()) for row in rows])
    shares, fitted = np.array(_weights_of(some)), np.zeros(features.shape[1])
    for _ in range(25):
        chances = 1 / (1 + np.exp(-features @ fitted))
        slope = features.T @ (shares * (outcomes - chances))
        fitted += np.linalg.solve(features.T * (shares * chances * (1 - chances)) @ features, slope)
    doubt_weights().update(zip(rows[0], np.round(fitted / np.log(2), 2).tolist(), strict=True))
    write_numbers("doubt.toml", doubt_weights())
    show_calibration()


def show_calibration() -> None:
    some = list(files(seed=1))
    found = [resolve(file.data, repair=False) for file in some]
    is_right = np.array([one.text == file.text for one, file in zip(found, some, strict=True)])
    confidences = np.array([one.provenance.confidence for one in found])
    shares = np.array(_weights_of(some))
    print("| Confidence | files | mean confidence | share right |")
    for low, high in pairwise(CALIBRATION_EDGES):
        chosen = (low <= confidences) & (confidences < high)
        means = (np.average(v[chosen], weights=shares[chosen]) for v in (confidences, is_right))
        print(f"| {low} to {min(high, 1)} | {chosen.sum()} |", *(f"{m:.3f} |" for m in means))
