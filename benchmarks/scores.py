"""Errors, CPU time and calibration, on slices of labelled pages."""

import re
import time
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from resiliparse.parse.encoding import detect_encoding

from benchmarks.chart import draw
from benchmarks.contenders import PEERS, product
from benchmarks.slices import Case, labelled
from benchmarks.tables import show
from scrapy_charset import Options, resolve
from scrapy_charset.detect.race import likeliest_encoding
from scrapy_charset.document import Document

Slices = dict[str, list[Case]]

TIMED_CASES = 120
ROUNDS = 5
_DETECTORS = ("resiliparse", "chardetng")
# For each slice, the baselines, of which the fastest counts, and the most time that we may take.
SPEED_GOALS = {
    "honest-utf8": (("scrapy",), 3.0),
    "honest-legacy": (("scrapy",), 3.0),
    "unlabelled": (_DETECTORS, 1 / 4),
    "meta-lies": (_DETECTORS, 1 / 3),
    "both-lie": (_DETECTORS, 1 / 3),
    "short-unlabelled": (("scrapy",), 3.0),
    "mixed": (("scrapy+ftfy",), 1 / 10),
    "double-encoded": (("scrapy+ftfy",), 1 / 5),
    "double-field": (("scrapy+ftfy",), 1 / 10),
}
CONFIDENCE_BANDS = (0.6, 0.8, 0.9, 0.99)


def accuracy(slices: Slices, chart: Path | None) -> None:
    contenders = {"ours": product, **PEERS}
    errors: dict[str, dict[str, int]] = {}

    def rows() -> Iterator[list[object]]:
        for name, cases in slices.items():
            errors[name] = {
                who: sum(not c.accepts(run(c)) for c in cases) for who, run in contenders.items()
            }
            yield [name, len(cases), *errors[name].values()]

    show(["Wrong pages", "cases", *contenders], rows())
    if chart:
        chart.write_text(
            draw(errors, {name: len(cases) for name, cases in slices.items()}), "utf-8"
        )


def speed(slices: Slices) -> None:
    def rows() -> Iterator[list[object]]:
        for name, (baselines, goal) in SPEED_GOALS.items():
            if cases := slices.get(name, [])[:TIMED_CASES]:
                runners = {"ours": product} | {peer: PEERS[peer] for peer in baselines}
                rounds = [
                    {who: _microseconds(run, cases) for who, run in runners.items()}
                    for _ in range(ROUNDS)
                ]
                best = {who: min(timings[who] for timings in rounds) for who in runners}
                peer = min(baselines, key=best.__getitem__)
                ratio = best["ours"] / best[peer]
                yield [
                    name,
                    f"{best['ours']:.0f}",
                    f"{best[peer]:.0f} {peer}",
                    f"{ratio:.2f}",
                    f"{goal:.2f}",
                ]

    show(["µs a page", "ours", "baseline", "ratio", "goal"], rows())


def choosing(slices: Slices) -> None:
    """Only the choice of an encoding, from the bytes of an unlabelled page."""

    def ours(case: Case) -> object:
        return likeliest_encoding(Document(case.body), options)

    options, cases = Options(), slices["unlabelled"][:TIMED_CASES]
    runners = (ours, lambda case: detect_encoding(case.body))
    rounds = [[_microseconds(run, cases) for run in runners] for _ in range(ROUNDS)]
    mine, peer = map(min, zip(*rounds, strict=True))
    row: list[object] = ["unlabelled", f"{mine:.0f}", f"{peer:.0f}", f"{mine / peer:.2f}", "0.10"]
    show(["µs a page", "ours", "resiliparse", "ratio", "goal"], iter([row]))


def _microseconds(contender: Callable[[Case], object], cases: list[Case]) -> float:
    start = time.process_time()
    for case in cases:
        contender(case)
    return (time.process_time() - start) / len(cases) * 1e6


def calibration(slices: Slices) -> None:
    """Whole pages are seldom in doubt, so single words of them fill the lower bands."""
    cases = [
        case
        for name, cases in slices.items()
        if re.search("honest|label|lie", name)
        for case in cases
    ]
    cases += [word for case in slices["unlabelled"] for word in _single_words(case)]
    bands: list[list[tuple[float, bool]]] = [[] for _ in range(len(CONFIDENCE_BANDS) + 1)]
    for case in cases:
        result = resolve(case.body, case.content_type, case.page.url)
        confidence = result.provenance.confidence
        bands[bisect(CONFIDENCE_BANDS, confidence)].append((confidence, case.accepts(result.text)))
    names = [
        f"{a} to {b}" for a, b in zip((0, *CONFIDENCE_BANDS), (*CONFIDENCE_BANDS, 1), strict=True)
    ]
    rows = (
        [name, len(band), *(f"{sum(column) / len(band):.3f}" for column in zip(*band, strict=True))]
        for name, band in zip(names, bands, strict=True)
        if band
    )
    show(["Confidence", "answers", "mean confidence", "share right"], rows)


def _single_words(case: Case) -> list[Case]:
    words = dict.fromkeys(
        re.findall(rb"[ >]([A-Za-z]{0,9}[\x80-\xff][A-Za-z\x80-\xff]{0,11})(?=[ <])", case.body)
    )
    pages = (replace(case.page, body=b"<p>%b</p>" % word) for word in list(words)[:10])
    return [labelled(page, None, None) for page in pages]
