"""provenance_of() and original_body()."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from scrapy.http import Request, Response

from scrapy_charset.components.item_registry import provenance_of_item
from scrapy_charset.provenance import Provenance


class Record(NamedTuple):
    provenance: Provenance | None
    # None unless the body was rewritten, so that no body is kept alive needlessly.
    received: bytes | None = None


NO_RECORD = Record(None)
# Not request.meta, which leaks into retries and redirects, and is pickled under JOBDIR.
_records: WeakKeyDictionary[Request | Response, Record] = WeakKeyDictionary()


def remember(request: Request, response: Response, record: Record) -> None:
    """The request is what leads a later `response.replace()` back to the record."""
    _records[request] = _records[response] = record


def _record_of(response: Response) -> Record:
    record = _records.get(response)
    if record is None and response.request is not None:
        record = _records.get(response.request)
    return record or NO_RECORD


def provenance_of(subject: Any) -> Provenance | None:
    """The provenance of a response, or of the response that an item came from.

    None if the response was not text or was skipped, and for an item with no response.
    """
    if isinstance(subject, Response):
        return _record_of(subject).provenance
    return provenance_of_item(subject)


def original_body(response: Response) -> bytes:
    """The bytes as received (after decompression), even if a repair has rewritten the body."""
    received = _record_of(response).received
    return response.body if received is None else received
