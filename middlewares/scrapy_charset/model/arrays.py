"""The model's arrays. Their files are mapped, so only the parts that are used are read."""

import logging
import mmap
from functools import cache
from pathlib import Path
from typing import Literal

from scrapy_charset.kernels import costs
from scrapy_charset.model.hypotheses import MODEL_FOLDER

FORMATS: dict[str, Literal["b", "B", "H", "i"]] = {
    "characters": "H", "shape_costs": "B", "case_of_shape": "B", "script_costs": "B",
    "offsets": "H", "grams": "i", "commonest": "i", "homoglyphs": "H",
    "decoders": "i", "encoders": "i", "wears": "i", "references": "i",
    "symbols": "H", "evidence": "b",
}  # fmt: skip


@cache
def arrays() -> dict[str, memoryview]:
    _warn_if_slow()
    return {name: _mapped(name).cast(form) for name, form in FORMATS.items()}


def _mapped(name: str) -> memoryview:
    with (MODEL_FOLDER / f"{name}.bin").open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def _warn_if_slow() -> None:
    """hatch_build.py leaves the reason beside the kernels."""
    if (path := Path(costs.__file__)).suffix == ".py":
        failure = path.with_name("build_failure.txt")
        reason = failure.read_text("utf-8") if failure.exists() else "they were never built"
        logging.getLogger("scrapy_charset").warning(
            "The inner loops of scrapy-charset are not compiled, and so are about 100 times slower "
            "(%s). Install a C compiler and Python's headers, and then this package again.",
            reason,
        )
