"""Read a model file of numpy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.model.hypotheses import MODEL_FOLDER


def load_arrays(name: str) -> dict[str, NDArray[Any]]:
    with (MODEL_FOLDER / name).open("rb") as file, np.load(file) as arrays:
        return dict(arrays)
