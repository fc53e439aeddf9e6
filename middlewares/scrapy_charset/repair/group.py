"""Fill the table of costs for a group of fields, and choose from it."""

from scrapy_charset.decoding import ASCII_BYTES, BEYOND_ASCII, LOST, UTF8
from scrapy_charset.model.alphabets import alphabet_of
from scrapy_charset.model.channels import Channel
from scrapy_charset.model.weights import weights
from scrapy_charset.options import Options
from scrapy_charset.repair import certain
from scrapy_charset.repair.choice import Choice, choose, entry_in, is_close, lone_net_of
from scrapy_charset.repair.entries import Prose, Row
from scrapy_charset.repair.table import LONGEST_FIELD, costs, costs_through, familiar_letters

# Enough sound fields to show the letters of a group's language.
SOUND_SAMPLE = 200
# A field that is mended may be searched so often again, for another layer that it does not have.
LATER_SEARCHES = 4
# Damage is rare if fewer than one field in so many shows it. Few pages have so many fields.
RARE, MANY_FIELDS = 8, 500
# In characters, for one document. Noise is odd all through, and no channel ends its search early.
# Past these, odd fields are called unreadable without a search.
MOST_IN_VAIN, MOST_IN_VAIN_IF_LOST = 3_000_000, 50_000


class Context:
    """Unless it `may_change` the text, what could be restored is reported as unreadable.

    It counts the characters that were searched `in_vain`, less a credit for those mended, and
    knows if anything `is_lost` so far.
    """

    def __init__(self, options: Options, language: str | None, may_change: bool) -> None:
        self.options, self.language, self.may_change = options, language, may_change
        self.in_vain, self.is_lost = 0, False


class Group:
    """The first `odd` fields are searched. The scan has dismissed the others."""

    def __init__(self, fields: list[Prose], odd: int, context: Context) -> None:
        self._fields, self._context = fields, context
        self._table: list[Row] = []
        self._unsearched: list[int] = []
        self._familiar = b""
        self._clear: set[int] = set()  # all entries of these rows are made without those letters
        self._latest_winner: Channel | None = None
        for index in range(odd):
            self._table.append(self._search(index))
        self._table += [[]] * (len(fields) - odd)  # rows are replaced, and never changed
        if self._context.language or len(fields) > 1:
            self._weigh_letters()

    def choice(self) -> Choice:
        choice = choose(self._table, self._complete)
        for index in self._unsearched:
            choice.unreadable.add(index)
        self._context.is_lost |= len(choice.unreadable) > 0
        return choice

    def _search(self, index: int) -> Row:
        text, context = self._fields[index].text, self._context
        most = MOST_IN_VAIN_IF_LOST if context.is_lost else MOST_IN_VAIN
        if len(text) > LONGEST_FIELD or context.in_vain > most:
            self._unsearched.append(index)
            self._fields[index] = Prose("", 0)
            return []
        row = costs(self._fields[index], b"", self._latest_winner)
        for entry in row:
            if entry.reading is not None and lone_net_of(entry) > 0:
                self._latest_winner = entry.channel
                context.in_vain -= LATER_SEARCHES * len(text)
                return row
        context.in_vain += len(text)
        context.is_lost = context.is_lost or LOST in text or certain.is_unreadable(text)
        return row

    def _weigh_letters(self) -> None:
        """The fields that no channel improves show which letters are at home here."""
        indexes = range(len(self._table))
        sound = [index for index in indexes if not self._table[index]]
        if len(sound) == len(self._table):
            return
        sample = [self._fields[index].text for index in sound[:: len(sound) // SOUND_SAMPLE + 1]]
        self._familiar = familiar_letters([*sample, alphabet_of(self._context.language or "")])
        for index in indexes if self._familiar else ():
            if self._table[index] and is_close(self._table[index]):
                self._table[index] = costs(self._fields[index], self._familiar, self._latest_winner)
            elif self._table[index]:
                self._clear.add(index)

    def _complete(self, channel: Channel, trust: float) -> None:
        shown, others = [], []
        for index, field in enumerate(self._fields):
            if _has_evidence(self._table[index], channel):
                shown.append(field.text)
            elif len(field.text) <= LONGEST_FIELD:
                others.append(index)
        seen = set("".join(shown)) if others else set()
        signs = {c for c in seen if not c.isalpha()}
        # Rare damage in a large group earns no trust. Misread UTF-8 does not hide from the scan,
        # and other damage only among the characters that it shows.
        is_legacy = channel.written != UTF8
        is_rare = len(others) > max(RARE * len(shown), MANY_FIELDS)
        seen.update(ASCII_BYTES.decode())
        for index in others:
            field, row = self._fields[index], self._table[index]
            if is_rare and not (seen.issuperset(field.text) if is_legacy else field.oddity):
                continue
            found = [entry for entry in row if entry.channel is channel]
            familiar = b"" if index in self._clear else self._familiar
            found = found or costs_through(field, channel, familiar, 0)
            if not (is_rare or _has_evidence(found, channel)):
                is_known = signs.issuperset(BEYOND_ASCII.findall(field.text))
                bonus = weights()["known_sign"] * is_known
                found = costs_through(field, channel, b"", trust + bonus)
                for entry in found:
                    entry.gain += bonus
            self._table[index] = [entry for entry in row if entry.channel is not channel] + found


def _has_evidence(row: Row, channel: Channel) -> bool:
    entry = entry_in(row, channel)
    return entry is not None and entry.evidence > 0
