"""Write the model's files into the package. Each part needs those before it."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_LZMA, ZipFile

import numpy as np
from numpy.typing import NDArray

from scrapy_charset.model.hypotheses import MODEL_FOLDER, hypotheses
from training import byte_pairs, doubt, known_words, scan, text, text_pairs, weights
from training.pages import page_text
from training.vocabulary import UNSPACED

# Words of made-up page for each language: for the pairs, and for the shapes and the scan.
WORDS, INFORMAL_WORDS = 300_000, 100_000
# Scripts with thousands of characters need more text.
CJK_WORDS, INFORMAL_CJK_WORDS = 1_000_000, 400_000
# Languages with no legacy encoding here, which the models must still know for text.
UNICODE_ONLY = "az bn ckb eu ga hi hsb hy ig ka kab kk km kn ky ml mn my os pa ta te tg tk tt ug"
UNICODE_ONLY_WORDS = 30_000
# For the languages that only old files need, which have small vocabularies here.
OLD_ONLY_WORDS = 100_000
# Special ways of writing a language, which say nothing about text in general.
VARIANTS = ("he-visual", "ja-kana")

FOLDER = Path(str(MODEL_FOLDER))


def main() -> None:
    fit_for_detection()
    _, informal = pages(INFORMAL_WORDS, INFORMAL_CJK_WORDS, informal=True)
    _save("text.npz", text.fit(informal.values()))
    _save("scan.npz", scan.fit(informal))
    _save("known_words.npz", known_words.fit())
    alphabets = json.dumps(text.alphabets(), ensure_ascii=False, indent=0)
    (FOLDER / "alphabets.json").write_text(f"{alphabets}\n", "utf-8")
    doubt.fit()
    weights.fit()
    for path in sorted(FOLDER.iterdir()):
        print(hashlib.sha256(path.read_bytes()).hexdigest(), path.stat().st_size, path.name)


def fit_for_detection() -> None:
    texts, ordinary = pages(WORDS, CJK_WORDS, informal=False)
    for language in sorted({h.language for h in hypotheses(with_old=True)} - texts.keys()):
        texts[language] = page_text(language, OLD_ONLY_WORDS)
    pair_model, symbol_after = text_pairs.fit(ordinary.values())
    _save("text_pairs.npz", pair_model)
    web, old = byte_pairs.fit(texts, pair_model["symbol_of"].astype(np.intp), symbol_after)
    _save("byte_pairs.npz", web)
    _save("old_byte_pairs.npz", old, ZIP_LZMA)  # smaller, and slower to load


def pages(words: int, cjk_words: int, informal: bool) -> tuple[dict[str, str], dict[str, str]]:
    """The text of each hypothesis's language, and that of each ordinary language."""
    texts = {
        language: page_text(
            language, cjk_words if language in (*UNSPACED, "ko") else words, informal
        )
        for language in sorted({hypothesis.language for hypothesis in hypotheses()})
    }
    ordinary = {language: page for language, page in texts.items() if language not in VARIANTS}
    return texts, ordinary | {
        n: page_text(n, UNICODE_ONLY_WORDS, informal) for n in UNICODE_ONLY.split()
    }


def _save(name: str, arrays: Mapping[str, NDArray[np.generic]], method: int = ZIP_DEFLATED) -> None:
    with ZipFile(FOLDER / name, "w", method) as archive:
        for key, array in arrays.items():
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


if __name__ == "__main__":
    main()
