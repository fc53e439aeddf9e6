"""Fit weights.toml on held-out text, by changing one weight at a time while that helps."""

import re
from dataclasses import asdict
from pathlib import Path

from scrapy_charset import Status, repair_text
from scrapy_charset.model.hypotheses import MODEL_FOLDER
from scrapy_charset.model.weights import weights
from scrapy_charset.repair import scan
from training.held_out import Case, damaged_cases, fields_by_language, sound_cases

# The promises, in their order: harm to sound text, an untrue status, text that is not restored.
HARMED, INVENTED, SILENT, UNRESTORED = 40, 8, 6, 3
# A weight stays where it starts unless moving it saves this much, which one case cannot.
LEAST_SAVING = 2 * HARMED
STEPS = (2.0, 1.0)
START = {
    "unknown_word": 10, "repeated_character": 2, "new_habit": 5, "repeated_habit": 2,
    "stray_control": 16, "usual_letter": 5, "usual_ideograph": 12, "symbols_only": 14,
    "misread_utf8": 8, "misread_legacy": 16, "misread_latin": 12, "destroyed": 14,
    "destroyed_letter": 3, "switch": 6, "look_alike": 12, "familiar_letter": 4, "whole_page": 10,
    "lead_over_rival": 2, "lead_to_infer": 5,
}  # fmt: skip
# Held-out text seldom has a sign or a no-break space after a letter, as Welsh "â\xa0" has. It would
# buy a cheaper switch, which harms such text on real pages.
LOWEST = {"switch": 6}


def loss_of(case: Case) -> int:
    result = repair_text(case.given)
    is_lost = result.status is Status.LOST
    if case.given == case.truth:
        return HARMED * (is_lost or result.text != case.truth)
    if result.text == case.truth or (case.truth is None and is_lost):
        return 0
    is_invented = not set(result.text) <= {*case.given, *(case.truth or ""), "\ufffd"}
    return case.weight * (INVENTED if is_invented else UNRESTORED if is_lost else SILENT)


def fit() -> None:
    fields = fields_by_language()
    sound = [case for case in dict.fromkeys(sound_cases(fields)) if scan.may_be_damaged(case.given)]
    tuned = weights()
    for name, value in START.items():
        setattr(tuned, name, value)
    # Sound text that is safe under far looser weights cannot tell these apart, and only takes time.
    priors = [name for name in START if name.startswith("misread")]
    for name in priors:
        setattr(tuned, name, START[name] - 8)
    cases = [case for case in sound if loss_of(case)] + damaged_cases(fields)
    for name in priors:
        setattr(tuned, name, START[name])

    least = sum(map(loss_of, cases))
    for step in STEPS:
        for name in START:
            for change in (step, -step):
                moved = False
                while (value := getattr(tuned, name) + change) >= LOWEST.get(name, 1):
                    setattr(tuned, name, value)
                    if (loss := sum(map(loss_of, cases))) > least - LEAST_SAVING:
                        setattr(tuned, name, value - change)
                        break
                    least, moved = loss, True
                if moved:
                    break
            print(
                f"{name} = {getattr(tuned, name):g}, loss {least} in {len(cases)} cases", flush=True
            )
    write_numbers("weights.toml", asdict(tuned))


def write_numbers(name: str, values: dict[str, float]) -> None:
    """Into a file of the model, whose comments stay."""
    path = Path(str(MODEL_FOLDER / name))
    fitted = re.sub(
        r"(?m)^(\w+) = .*", lambda m: f"{m[1]} = {values[m[1]]:g}", path.read_text("utf-8")
    )
    path.write_text(fitted, "utf-8")
