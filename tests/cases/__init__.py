"""The data files beside this one; README.md describes them."""

import base64
import html
import json
from pathlib import Path

HERE = Path(__file__).parent
VIEWS = {
    None: str,
    "html": html.unescape,
    "json": lambda text: json.dumps(json.loads(text), ensure_ascii=False),
    "json-ld": lambda text: VIEWS["json"](text.partition('ld+json">')[2].partition("</script>")[0]),
}


def cases(name):
    return list(map(json.loads, (HERE / name).read_bytes().splitlines()))


FAULTS = cases("faults.jsonl")
DAMAGE = cases("damage.jsonl") + cases("documents.jsonl") + cases("sound.jsonl")


def rows(name):
    return [line.split("\t") for line in (HERE / name).read_text("utf-8").splitlines()[1:]]


def body_of(fault):
    return base64.b64decode(fault["body_b64"])


def mistakes(fault, text):
    missing = [expected for expected in fault["expect"] if expected not in text]
    return missing + [forbidden for forbidden in fault["forbid"] if forbidden in text]
