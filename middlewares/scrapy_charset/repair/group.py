"""Fill the table of costs for a group of fields, and choose from it."""

from dataclasses import dataclass

from scrapy_charset.decoding import ASCII_BYTES, BEYOND_ASCII, LOST
from scrapy_charset.model.alphabets import alphabet_of
from scrapy_charset.model.channels import Channel
from scrapy_charset.model.weights import weights
from scrapy_charset.options import Options
from scrapy_charset.repair import certain
from scrapy_charset.repair.choice import Choice, Row, choose, is_close, net_of
from scrapy_charset.repair.table import LONGEST_FIELD, Prose, costs, familiar_letters

# Enough sound fields to show the letters of a group's language.
SOUND_SAMPLE = 200
# A field that is mended may be searched so often again, for another layer that it does not have.
LATER_SEARCHES = 4
# Damage is rare if fewer than one field in so many shows it. Few pages have so many fields.
RARE, MANY_FIELDS = 8, 500
# In characters, for one document. Noise is odd all through, and no channel ends its search early.
# Past these, odd fields are called unreadable without a search.
MOST_IN_VAIN, MOST_IN_VAIN_IF_LOST = 3_000_000, 50_000

_NOTHING = Prose("")


@dataclass(slots=True)
class Context:
    """Unless it `may_change` the text, what could be restored is reported as unreadable.

    It counts the characters that were searched `in_vain`, less a credit for those mended, and
    knows if anything `is_lost` so far.
    """

    options: Options
    language: str | None = None
    may_change: bool = True
    in_vain: int = 0
    is_lost: bool = False


class Group:
    """The first `odd` fields are searched. The scan has dismissed the others."""

    def __init__(self, fields: list[Prose], odd: int, context: Context) -> None:
        self._fields, self._context = fields, context
        self._table: list[Row] = []
        self._unsearched: list[int] = []
        self._familiar = b""
        self._latest_winner: Channel | None = None
        for index in range(len(fields)):
            self._table.append(self._search(index) if index < odd else [])
        if context.language or len(fields) > 1:
            self._weigh_letters()

    def choice(self) -> Choice:
        choice = choose(self._table, self._complete)
        choice.unreadable.update(self._unsearched)
        self._context.is_lost |= bool(choice.unreadable)
        return choice

    def _search(self, index: int) -> Row:
        text, context = self._fields[index].text, self._context
        most = MOST_IN_VAIN_IF_LOST if context.is_lost else MOST_IN_VAIN
        if len(text) > LONGEST_FIELD or context.in_vain > most:
            self._unsearched.append(index)
            self._fields[index] = _NOTHING
            return []
        row = costs(self._fields[index], first=self._latest_winner)
        for entry in row:
            if entry.reading and net_of(entry, {}) > 0:
                self._latest_winner = entry.channel
                context.in_vain -= LATER_SEARCHES * len(text)
                return row
        context.in_vain += len(text)
        context.is_lost |= LOST in text or certain.is_unreadable(text)
        return row

    def _weigh_letters(self) -> None:
        """The fields that no channel improves show which letters are at home here."""
        rows = list(zip(self._fields, self._table, strict=True))
        sample = [field.text for field, row in rows if not row]
        sample = sample[:: len(sample) // SOUND_SAMPLE + 1]
        self._familiar = familiar_letters([*sample, alphabet_of(self._context.language or "")])
        for field, row in rows if self._familiar else ():
            if row and is_close(row):
                row[:] = costs(field, self._familiar, first=self._latest_winner)

    def _complete(self, channel: Channel, trust: float) -> None:
        shown, others = [], []
        for field, row in zip(self._fields, self._table, strict=True):
            own = [entry for entry in row if entry.channel is channel]
            if own and own[0].evidence > 0:
                shown.append(field.text)
            elif len(field.text) <= LONGEST_FIELD:
                others.append((field, row, own))
        seen = set("".join(shown)) if others else set()
        signs = {c for c in seen if not c.isalpha()}
        # Rare damage in a large group earns no trust, and hides only among the characters it shows.
        is_rare = len(others) > max(RARE * len(shown), MANY_FIELDS)
        seen.update(ASCII_BYTES.decode())
        for field, row, own in others:
            if is_rare and not seen.issuperset(field.text):
                continue
            found = own or costs(field, self._familiar, channel)
            if not is_rare and (not found or found[0].evidence <= 0):
                is_known = signs.issuperset(BEYOND_ASCII.findall(field.text))
                bonus = weights()["known_sign"] * is_known
                found = costs(field, b"", channel, trust + bonus)
                found = [entry._replace(gain=entry.gain + bonus) for entry in found]
            row[:] = [*(entry for entry in row if entry.channel is not channel), *found]
