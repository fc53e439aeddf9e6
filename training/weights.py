"""Fit weights.toml on held-out text, by moving one weight at a time while that clearly helps.

The fit starts from the file, and ends when no weight moves. So a second run changes nothing.
"""

import math
import re
from collections.abc import Callable, Iterable
from itertools import pairwise

from scrapy_charset import Finding, Status, repair_text, resolve
from scrapy_charset.model.hypotheses import MODEL_FOLDER
from scrapy_charset.model.weights import set_weight, weights
from scrapy_charset.repair.screening import suspects_in
from scrapy_charset.resolution import Resolution
from training.body_cases import WEIGHTS, BodyCase, bodies
from training.field_cases import Case, damaged_cases, sound_cases

# The promises, in their order: harm to sound text, an untrue status, text that is not restored.
HARMED, INVENTED, SILENT, UNRESTORED = 120, 10, 6, 3
# What it counts to be wrong without saying `unsure`, and to say it of a right answer.
WRONG_BUT_SURE, NEEDLESS_DOUBT = 2, 0.5
CALIBRATION_EDGES = (0, 0.5, 0.8, 0.9, 0.99, 1.01)

_PATH = MODEL_FOLDER / "weights.toml"


def fit() -> None:
    sound = [c for c in dict.fromkeys(sound_cases()) if suspects_in(c.given).has_contender()]
    cases, some = sound + damaged_cases(), list(bodies(seed=0))
    _descend("repair", lambda: sum(map(loss_of_case, cases)), least_saving=HARMED / 2)
    _descend("race", lambda: sum(map(loss_of_body, some)), least_saving=40)
    _descend("confidence", lambda: sum(map(surprise_of, some)), least_saving=5)
    show_calibration()


def loss_of_case(case: Case) -> float:
    result = repair_text(case.given)
    is_lost = result.status is Status.LOST
    if case.given == case.truth:
        return HARMED * (is_lost or result.text != case.truth)
    if result.text == case.truth or (case.truth is None and is_lost):
        return 0
    lines = (text.split("\n") for text in (case.given, case.truth or "", result.text))
    if any(given == truth != got for given, truth, got in zip(*lines, strict=False)):
        return HARMED
    is_invented = not set(result.text) <= {*case.given, *(case.truth or ""), "\ufffd"}
    return case.weight * (INVENTED if is_invented else UNRESTORED if is_lost else SILENT)


def _resolved(body: BodyCase) -> Resolution:
    label = f"text/html; charset={body.label}" if body.label else None
    return resolve(body.data, label, repair=body.kind == "mixed")


def loss_of_body(body: BodyCase) -> float:
    found = _resolved(body)
    is_unsure = Finding.UNSURE in found.provenance.findings
    if found.text == body.text:
        return NEEDLESS_DOUBT * is_unsure
    return WEIGHTS[body.kind] + WRONG_BUT_SURE * (not is_unsure)


def surprise_of(body: BodyCase) -> float:
    """In bits, for one who believes the confidence."""
    found = _resolved(body)
    confidence = min(max(found.provenance.confidence, 0.001), 0.999)
    share = 0.3 if body.kind.startswith("other") else 1
    return -share * math.log2(confidence if found.text == body.text else 1 - confidence)


def fitted_on(part: str) -> dict[str, float]:
    """The weights that weights.toml marks with this part, each with its step."""
    marked = re.findall(rf"(?m)^(\w+) = .* # {part}, by ([\d.]+)$", _PATH.read_text("utf-8"))
    return {name: float(step) for name, step in marked}


def _descend(part: str, loss: Callable[[], float], least_saving: float) -> None:
    least, moved = loss(), True
    while moved:
        moved = False
        for name, step in fitted_on(part).items():
            for change in (step, -step):
                start = weights()[name]
                while (value := round(weights()[name] + change, 2)) > 0 or start < 0:
                    before = weights()[name]
                    set_weight(name, value)
                    if (found := loss()) > least - least_saving:
                        set_weight(name, before)
                        break
                    least, moved = found, True
                    print(f"{part}: {name} = {value:g}, loss {least:.0f}", flush=True)
                if weights()[name] != start:
                    break
        _write(fitted_on(part))


def _write(names: Iterable[str]) -> None:
    text = _PATH.read_text("utf-8")
    for name in names:
        text = re.sub(rf"(?m)^{name} = \S+", f"{name} = {weights()[name]:g}", text)
    _PATH.write_text(text, "utf-8")


def show_calibration() -> None:
    found = [(_resolved(body), body.text) for body in bodies(seed=1)]
    answers = [(one.provenance.confidence, one.text == text) for one, text in found]
    print("| Confidence | bodies | mean confidence | share right |")
    for low, high in pairwise(CALIBRATION_EDGES):
        chosen = [answer for answer in answers if low <= answer[0] < high]
        means = (f"{sum(column) / len(chosen):.3f} |" for column in zip(*chosen, strict=True))
        print(f"| {low} to {min(high, 1)} | {len(chosen)} |", *means)
