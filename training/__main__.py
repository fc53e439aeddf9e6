"""Write the model's files into the package. Each part needs those before it."""

import hashlib
import json
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.model.arrays import FORMATS
from scrapy_charset.model.hypotheses import MODEL_FOLDER, hypotheses
from training import scan, tables, text, weights
from training.pages import page_text
from training.vocabulary import UNSPACED

# Words of made-up page for each language. Scripts with thousands of characters need more.
WORDS, CJK_WORDS = 100_000, 400_000
# Languages with no common legacy encoding, which the model must still know for text.
UNICODE_ONLY = "az bn ckb eu ga hi hsb hy ig ka kab kk km kn ky ml mn my os pa ta te tg tk tt ug"
UNICODE_ONLY_WORDS = 30_000


def main() -> None:
    arrays, places = tables.compute()
    save(arrays)
    save_json("tables", places)
    arrays, masses = text.fit_letters()
    made_up = pages()
    save(arrays | text.fit_characters(made_up.values(), masses) | scan.fit(made_up))
    save_json("alphabets", text.alphabets())
    weights.fit()
    for path in sorted(MODEL_FOLDER.iterdir()):
        print(hashlib.sha256(path.read_bytes()).hexdigest(), path.stat().st_size, path.name)


def pages() -> dict[str, str]:
    sizes = {
        language: CJK_WORDS if language in (*UNSPACED, "ko") else WORDS
        for language in sorted({h.language for h in hypotheses() if h.is_usual})
    }
    sizes |= dict.fromkeys(UNICODE_ONLY.split(), UNICODE_ONLY_WORDS)
    return {language: page_text(language, words) for language, words in sizes.items()}


def save(arrays: Mapping[str, NDArray[np.generic]]) -> None:
    for name, array in arrays.items():
        path = MODEL_FOLDER / f"{name}.bin"
        path.unlink(missing_ok=True)  # a process may have mapped the old file
        path.write_bytes(array.astype(f"<{FORMATS[name]}", casting="equiv").tobytes())


def save_json(name: str, value: object) -> None:
    written = json.dumps(value, ensure_ascii=False, indent=0)
    (MODEL_FOLDER / f"{name}.json").write_text(f"{written}\n", "utf-8")


if __name__ == "__main__":
    main()
