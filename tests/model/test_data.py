import zlib

from scrapy_charset.model.hypotheses import MODEL_FOLDER, hypotheses
from scrapy_charset.model.ways import table
from training import tables


def test_the_model_ships_in_under_six_megabytes_and_knows_forty_languages():
    assert sum(len(zlib.compress(file.read_bytes())) for file in MODEL_FOLDER.iterdir()) < 6_000_000
    assert len({hypothesis.language for hypothesis in hypotheses()}) >= 40


def test_the_tables_of_bytes_are_those_that_the_rows_give():
    arrays, places = tables.compute()
    for name, array in arrays.items():
        assert (MODEL_FOLDER / f"{name}.bin").read_bytes() == array.tobytes(), name
    assert all(table(kind, name) == at for kind in places for name, at in places[kind].items())
