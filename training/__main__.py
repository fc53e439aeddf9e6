"""Write the model's two files into the package."""

import hashlib
from pathlib import Path

import numpy as np

from scrapy_charset.model.hypotheses import MODEL_FOLDER, hypotheses
from training import byte_pairs, text_pairs
from training.pages import page_text
from training.vocabulary import UNSPACED

WORDS = 300_000
# Scripts with thousands of characters need more text.
CJK_WORDS = 1_000_000
# Languages with no legacy encoding here, which the pair model must still know for text.
UNICODE_ONLY = "az bn ckb eu ga hi hsb hy ig ka kab kk km kn ky ml mn my os pa ta te tg tk tt ug"
UNICODE_ONLY_WORDS = 30_000
# Special ways of writing a language, which say nothing about text in general.
VARIANTS = ("he-visual", "ja-kana")


def main() -> None:
    texts = {
        language: page_text(language, CJK_WORDS if language in (*UNSPACED, "ko") else WORDS)
        for language in sorted({hypothesis.language for hypothesis in hypotheses()})
    }
    others = [page_text(language, UNICODE_ONLY_WORDS) for language in UNICODE_ONLY.split()]
    ordinary = [text for language, text in texts.items() if language not in VARIANTS]
    pair_model, symbol_after = text_pairs.fit(ordinary + others)
    byte_model = byte_pairs.fit(texts, pair_model["symbol_of"].astype(np.intp), symbol_after)
    for name, arrays in (("text_pairs.npz", pair_model), ("byte_pairs.npz", byte_model)):
        path = Path(str(MODEL_FOLDER / name))
        np.savez_compressed(path, allow_pickle=False, **arrays)
        print(hashlib.sha256(path.read_bytes()).hexdigest(), path.stat().st_size, name)


if __name__ == "__main__":
    main()
