import random

import pytest

from scrapy_charset.decoding import decode, is_single_byte
from scrapy_charset.document import BLOCK, HighBytes, blocks
from scrapy_charset.model.hypotheses import MODEL_FOLDER, hypotheses


@pytest.mark.parametrize(
    "encoding", sorted({h.encoding for h in hypotheses() if is_single_byte(h.encoding)})
)
def test_decoding_only_the_high_bytes_gives_the_decoders_own_text(encoding):
    body = random.Random(encoding).randbytes(5000)
    assert HighBytes(body).decoded(encoding) == decode(body, encoding)


def test_blocks_are_cut_between_characters():
    body = "表示するソフト<br>".encode("cp932") * (BLOCK // 8)
    pieces = list(blocks(body))
    assert len(pieces) > 1
    assert "".join(piece.decode("cp932") for piece in pieces) == body.decode("cp932")


def test_the_model_is_under_six_megabytes_and_knows_forty_languages():
    assert sum(len(file.read_bytes()) for file in MODEL_FOLDER.iterdir()) < 6_000_000
    assert len({hypothesis.language for hypothesis in hypotheses()}) >= 40
