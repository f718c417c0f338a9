"""The kinds of column in a generated table: how to draw a value, and a look-alike's."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate
from random import Random
from string import ascii_uppercase
from typing import Literal

from ea_dgl.datasets.synthetic.world import SYLLABLES

Draw = Callable[[], str]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["text", "prose", "people", "category", "code", "date", "number"]
    draw: Draw
    vary: Callable[[str], str]
    identifies: bool = False
    """Whether two different things seldom agree on it."""

    @property
    def has_many_answers(self) -> bool:
        return self.name != "name" and self.kind in ("people", "prose")


def vocabulary(size: int, skew: float, rng: Random) -> Draw:
    """Words with Zipf's distribution, of which the common ones are short."""
    lengths = (rng.randint(1 + (rank > 15), 2 + (rank > 60)) for rank in range(size))
    words = ["".join(rng.choices(SYLLABLES, k=length)) for length in lengths]
    # Real words share parts, as Blackpool and Liverpool do.
    for rank in rng.sample(range(size // 2, size), size // 4):
        words[rank] = rng.choice(SYLLABLES) + words[int(size * rng.random() ** 3)]
    weights = list(accumulate((rank + 2) ** -skew for rank in range(size)))
    return lambda: rng.choices(words, cum_weights=weights)[0]


def draw_columns(things: int, rng: Random) -> list[Column]:
    """The first is the name."""
    make = _Makers(things, rng)
    first, others = rng.choice(
        [
            (make.person, [make.day, make.category, make.address, make.code, make.word]),
            (make.word, [make.word, make.day, make.category, make.address, make.code, make.year]),
            (rng.choice([make.short_title, make.title, make.full_name]), [make.category]),
            (make.short_title, []),
            (make.product, [make.description, make.price, make.category, make.word]),
            (make.title, [make.people, make.category, make.year, make.description, make.price]),
            (make.title, [make.person, make.person, make.year, make.category, make.short_title]),
            (make.short_title, [make.coordinate, make.coordinate, make.address, make.code]),
        ]
    )
    share = rng.uniform(0.3, 1)
    chosen = [maker for maker in others if rng.random() < share]
    if first == make.word or first == make.person:
        chosen = chosen if len(chosen) > 2 else others[:3]
    return [maker(f"column{at}" if at else "name") for at, maker in enumerate([first, *chosen])]


class _Makers:
    def __init__(self, things: int, rng: Random) -> None:
        self._rng, self._things = rng, things
        self._word = vocabulary(round(things * rng.uniform(1, 10)), rng.uniform(0.5, 1.1), rng)

    def _names(self) -> Draw:
        size = round(40 * (self._things / 10) ** self._rng.random())
        return vocabulary(size, self._rng.uniform(0, 1), self._rng)

    def _words(self, least: int, most: int) -> str:
        return " ".join(self._word() for _ in range(self._rng.randint(least, most)))

    def _reworded(self, text: str, share: float = 0.2) -> str:
        """With a few other words, another ending, a word fewer, or more at the end."""
        rng, words = self._rng, text.split()
        if rng.random() < 0.25:
            kept = words[: max(len(words) - words[-1].isdigit(), 1)]
            return " ".join([*kept, rng.choice([str(rng.randint(2, 12)), self._word()])])
        changed, luck = rng.randrange(len(words)), rng.random()
        if luck < 0.25:
            stem = (
                words[changed][: -rng.randint(1, 3)] if len(words[changed]) > 4 else words[changed]
            )
            return " ".join([*words[:changed], stem + rng.choice(SYLLABLES), *words[changed + 1 :]])
        if luck < 0.4:
            return f"{self._words(1, 3)} {text}"
        if luck < 0.5 and len(words) > 1:
            return " ".join(words[:changed] + words[changed + 1 :])
        return " ".join(
            self._word() if at == changed or rng.random() < share else word
            for at, word in enumerate(words)
        )

    def _redrawn(
        self,
        name: str,
        kind: Literal["category", "code", "date", "number", "text"],
        draw: Draw,
        identifies: bool = False,
    ) -> Column:
        return Column(name, kind, draw, lambda _: draw(), identifies)

    def word(self, name: str) -> Column:
        return self._redrawn(name, "text", self._names(), identifies=True)

    def category(self, name: str) -> Column:
        word, length = vocabulary(200, 0, self._rng), self._rng.choice([1, 1, 3])
        count = round(2 * 40 ** self._rng.random())
        choices = [" ".join(word() for _ in range(length)) for _ in range(count)]
        return self._redrawn(
            name, "category", lambda: choices[int(count * self._rng.random() ** 2)]
        )

    def person(self, name: str, families: Draw | None = None) -> Column:
        given, family = self._names(), families or self._names()
        return Column(
            name,
            "people",
            lambda: f"{given()} {family()}",
            lambda other: f"{given()} {other.split()[1]}",
            identifies=True,
        )

    def full_name(self, name: str) -> Column:
        """One that is seldom shared."""
        return self.person(name, vocabulary(3 * self._things, 0.4, self._rng))

    def people(self, name: str) -> Column:
        person, rng = self.person(name).draw, self._rng
        return Column(
            name,
            "people",
            lambda: ", ".join(person() for _ in range(rng.randint(1, 4))),
            lambda others: ", ".join([person(), *others.split(", ")[: rng.randint(0, 3)]]),
        )

    def title(self, name: str) -> Column:
        most = self._rng.randint(4, 12)
        return Column(name, "text", lambda: self._words(most // 3, most), self._reworded, True)

    def short_title(self, name: str) -> Column:
        return Column(name, "text", lambda: self._words(1, 3), self._reworded, identifies=True)

    def description(self, name: str) -> Column:
        most, share = self._rng.randint(10, 80), self._rng.uniform(0.05, 0.8)
        return Column(
            name, "prose", lambda: self._words(5, most), lambda text: self._reworded(text, share)
        )

    def product(self, name: str) -> Column:
        rng, brand = self._rng, vocabulary(60, 1, self._rng)

        def model() -> str:
            letters = "".join(rng.choices(ascii_uppercase, k=rng.randint(1, 4)))
            return f"{letters}-{rng.randint(10, 10 ** rng.randint(2, 5))}"

        def vary(other: str) -> str:
            maker, *words, code = other.split()
            code = code[: -rng.randint(1, 2)] + str(rng.randint(0, 99))
            described = (
                self._reworded(" ".join(words), 0.1) if rng.random() < 0.7 else " ".join(words)
            )
            return f"{maker} {described} {code if rng.random() < 0.7 else model()}"

        return Column(name, "text", lambda: f"{brand()} {self._words(2, 6)} {model()}", vary, True)

    def address(self, name: str) -> Column:
        rng, street, ending = self._rng, self._names(), vocabulary(6, 1, self._rng)
        return Column(
            name,
            "text",
            lambda: f"{rng.randint(1, 10 ** rng.randint(1, 3))} {street()} {ending()}",
            lambda other: f"{rng.randint(1, 200)} {other.partition(' ')[2]}",
        )

    def code(self, name: str) -> Column:
        digits, start = self._rng.randint(4, 8), self._rng.choice(["", "", "555-", "AB"])
        return self._redrawn(
            name,
            "code",
            lambda: f"{start}{self._rng.randrange(10 ** (digits - 1), 10**digits)}",
            identifies=digits > 5,
        )

    def day(self, name: str) -> Column:
        start, days = date(1940, 1, 1), self._rng.randint(3000, 30000)
        return self._redrawn(
            name, "date", lambda: str(start + timedelta(self._rng.randrange(days))), identifies=True
        )

    def year(self, name: str) -> Column:
        span = self._rng.randint(8, 90)
        return self._redrawn(name, "category", lambda: str(2020 - self._rng.randrange(span)))

    def price(self, name: str) -> Column:
        rng, cents = self._rng, self._rng.choice([".99", ""])
        return Column(
            name,
            "number",
            lambda: f"{rng.lognormvariate(4.5, 1):.0f}{cents}",
            lambda other: f"{float(other) * rng.lognormvariate(0, 0.3):.0f}{cents}",
        )

    def coordinate(self, name: str) -> Column:
        rng, span = self._rng, self._rng.choice([5, 80])
        return Column(
            name,
            "number",
            lambda: f"{rng.uniform(-span, span):.5f}",
            lambda other: f"{float(other) + rng.gauss(0, span / 10 ** rng.uniform(0, 2.5)):.5f}",
            identifies=True,
        )
