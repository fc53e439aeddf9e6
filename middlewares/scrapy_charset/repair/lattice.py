"""Choose among the options of each arc in a word, by the characters around it."""

import math
from collections.abc import Iterator
from itertools import islice

from scrapy_charset.decoding import LOST, with_surrogates_joined
from scrapy_charset.model.text_model import ORDER, languages_for
from scrapy_charset.model.weights import weights
from scrapy_charset.repair.arcs import Option, options_of, patterns_of
from scrapy_charset.repair.channels import Channel, Parts, Wear

# All that a wear's `before` can tell apart. Other characters share their cached options.
_TELLING_NEIGHBOURS = " ,.;:!?)Â"


class Lattice:
    """`windows` are the texts to score: each option between its neighbours' likeliest ones."""

    def __init__(self, channel: Channel, word: str, possible: tuple[Wear, ...]) -> None:
        pieces = self._pieces = patterns_of(channel).arc.split(word)
        guesses = self._guesses = pieces[:]
        self._options: dict[int, tuple[Option, ...]] = {}
        for index in range(1, len(pieces), 2):
            arc, after = pieces[index], "".join(pieces[index + 1 : index + 3])[:1]
            options = options_of(
                channel, possible, arc, after if after in _TELLING_NEIGHBOURS else "a"
            )
            if options:
                guesses[index] = options[0].character + options[0].rest
                # A worn arc beside ASCII letters may be a sound letter of their word.
                if options[0].bits and (pieces[index - 1] or pieces[index + 1].strip()):
                    options = (*options, Option(arc, arc, "", weights().switch))
                self._options[index] = options
        self.windows: list[tuple[str, int, bool]] = []
        self._tries: dict[int, int] = {}
        for index, options in self._options.items():
            if len(options) > 1:
                left = "".join(guesses[max(0, index - 2 * ORDER) : index])[-ORDER:]
                right = "".join(guesses[index + 1 : index + 2 * ORDER])[: ORDER - 1]
                texts = [f"{left}{option.character}{option.rest}{right}" for option in options]
                tried = languages_for(texts[0])
                self.windows += [(text, languages, True) for text in texts for languages in tried]
                self._tries[index] = len(tried)

    def best_path(self, costs: Iterator[float]) -> tuple[Parts, str, float, int]:
        """Takes its windows' costs. Gives the parts, the best guess, its wear, the inferred."""
        parts: Parts = []
        bits, inferred = 0.0, 0
        for index, piece in enumerate(self._pieces):
            best, lead = self._best(index, costs) if index in self._options else (None, 0.0)
            if best is None or best.character == piece:
                self._guesses[index] = piece
                parts += [(piece, piece)] * bool(piece)
                continue
            self._guesses[index] = best.character + best.rest
            shown = best.shown if lead >= weights().lead_to_infer else LOST
            bits += best.bits
            inferred += shown != LOST and (best.bits > 0 or index in self._tries)
            seen = piece[: len(piece) - len(best.rest)]
            if parts and parts[-1][0] != parts[-1][1]:  # so that two surrogates are one part
                parts[-1] = (parts[-1][0] + seen, parts[-1][1] + shown)
            else:
                parts.append((seen, shown))
            # The rest is a part of its own, because it may be an escape that has to stay one.
            parts += [(best.rest, best.rest)] * bool(best.rest)
        joined = [(a, b if a == b else with_surrogates_joined(b)) for a, b in parts]
        return joined, with_surrogates_joined("".join(self._guesses)), bits, inferred

    def _best(self, index: int, costs: Iterator[float]) -> tuple[Option, float]:
        """And its lead over the first option that shows something else."""
        options = self._options[index]
        if index not in self._tries:
            return options[0], math.inf
        ranked = sorted([(min(islice(costs, self._tries[index])) + o.bits, o) for o in options])
        least, best = ranked[0]
        return best, next((cost - least for cost, o in ranked if o.shown != best.shown), math.inf)
