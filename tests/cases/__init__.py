"""The data files beside this one; README.md describes them."""

import base64
import json
from pathlib import Path

HERE = Path(__file__).parent
FAULTS = [json.loads(line) for line in (HERE / "faults.jsonl").read_text("utf-8").splitlines()]


def rows(name):
    return [line.split("\t") for line in (HERE / name).read_text("utf-8").splitlines()[1:]]


def body_of(fault):
    return base64.b64decode(fault["body_b64"])


def mistakes(fault, text):
    missing = [expected for expected in fault["expect"] if expected not in text]
    return missing + [forbidden for forbidden in fault["forbid"] if forbidden in text]
