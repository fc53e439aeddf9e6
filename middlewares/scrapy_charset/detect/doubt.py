"""The chance that none of the candidates is right: the best of several bad readings is not sure."""

import math
import tomllib
from functools import cache

import numpy as np

from scrapy_charset.model.byte_model import Bits
from scrapy_charset.model.hypotheses import MODEL_FOLDER

# The weights are fitted for files. A web page is this many bits less likely to be in an encoding
# that we do not know.
ON_THE_WEB = 4.0
# Further bytes mostly repeat the first ones.
ENOUGH_BYTES = 40


def features_of(misfits: Bits) -> dict[str, float]:
    count = len(misfits)
    weight = math.sqrt(min(count, ENOUGH_BYTES) / ENOUGH_BYTES)
    mean = float(np.add.reduce(misfits)) / count
    return {"base": 1.0, "size": weight, "mean_misfit": mean, "mean_misfit_by_size": mean * weight}


@cache
def doubt_weights() -> dict[str, float]:
    return tomllib.loads((MODEL_FOLDER / "doubt.toml").read_text("utf-8"))


def doubt_about(misfits: Bits, is_web_page: bool) -> float:
    weights = doubt_weights()
    bits = sum([weights[name] * value for name, value in features_of(misfits).items()])
    return float(1 / (1 + 2 ** min(ON_THE_WEB * is_web_page - bits, 60)))
