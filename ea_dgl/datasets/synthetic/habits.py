"""How one generated source writes its records: what it leaves out, adds, misspells and moves."""

from functools import cached_property
from random import Random
from string import ascii_lowercase, digits

from ea_dgl.datasets.synthetic.columns import Column, vocabulary

# The greatest share of a column's cells that each fault may reach.
_FAULTS = {
    "missing": 0.7,
    "replaced": 0.15,
    "moved": 0.5,
    "repeated": 1.0,
    "misspelt": 0.5,
    "shortened": 0.9,
    "extended": 0.9,
    "restyled": 1.0,
    "imprecise": 1.0,
}
# About how often a mistyped copy has each kind of fault.
_SLIPS = {"misspelt": 0.5, "emptied": 0.17, "replaced": 0.15, "shortened": 0.13, "swapped": 0.05}


class Habits:
    def __init__(self, columns: list[Column], noise: float, rng: Random) -> None:
        self._columns, self._rng, self._noise = columns, rng, noise
        self._filler = vocabulary(rng.choice([5, 50, 2000]), 1, rng)
        self._rates = [
            {
                fault: most * rng.random() * noise**0.5 * (rng.random() < 0.15 + 0.55 * noise)
                for fault, most in _FAULTS.items()
            }
            for _ in columns
        ]
        self._rates[0] |= {"moved": 0, "repeated": 0, "missing": self._rates[0]["missing"] ** 2}
        self._rates[0]["replaced"] /= 2
        for column, rates in zip(columns[1:], self._rates[1:], strict=True):
            # A source may lack a column, or name other actors and write its own descriptions.
            if rng.random() < 0.3 * noise:
                rates[rng.choice(["missing", "missing", "moved", "replaced"])] = 1
            if column.has_many_answers and rng.random() < 0.6 * noise:
                rates["replaced"] = rng.random() ** 0.5
        self._error = 10 ** rng.uniform(-5, -1)

    def write(self, record: list[str]) -> dict[str, str]:
        cells: dict[str, str] = {}
        for column, rates, value in zip(self._columns, self._rates, record, strict=True):
            faults = {fault for fault, rate in rates.items() if self._rng.random() < rate}
            if "missing" not in faults:
                value = self._spoilt(
                    column, column.draw() if "replaced" in faults else value, faults
                )
                name = "name" if "moved" in faults else column.name
                cells[name] = f"{cells.get(name, '')} {value}".strip()
                if "repeated" in faults and name != "name" and "name" in cells:
                    longer = max(name, "name", key=lambda key: len(cells[key]))
                    cells[longer] = f"{cells['name']} {value}"
        return cells or {"name": record[0]}

    @cached_property
    def _slips(self) -> list[float]:
        return [share * self._rng.gammavariate(1.5, 1) for share in _SLIPS.values()]

    def mistyped(self, cells: dict[str, str], faults: float) -> dict[str, str]:
        """A copy of a written record, with about that many faults."""
        rng, copy = self._rng, dict(cells)
        kinds = {column.name: column for column in self._columns}
        for _ in range(round(faults * rng.gammavariate(3, 1 / 3) * max(len(cells) / 4, 1) ** 0.5)):
            name, other = rng.choices(list(copy), k=2)
            [slip], words = rng.choices(list(_SLIPS), self._slips), copy[name].split()
            if slip == "emptied" and len(copy) > 1 and (name != "name" or len(copy) > 3):
                del copy[name]
            elif slip == "replaced" and len(copy) > 3:
                copy[name] = kinds[name].draw()
            elif slip == "swapped":
                copy[name], copy[other] = copy[other], copy[name]
            elif slip == "shortened" and len(words) > 1:
                at = rng.randrange(len(words))
                words[at] = words[at][: rng.choice([0, 1, 3])]
                copy[name] = " ".join(filter(None, words))
            else:
                copy[name] = self._misspelt(copy[name]).strip() or copy[name]
        return copy

    def _spoilt(self, column: Column, value: str, faults: set[str]) -> str:
        rng, words = self._rng, value.split()
        if column.kind == "number":
            if "imprecise" in faults:
                decimals = len(value.partition(".")[2])
                error = self._error if decimals > 2 else 0.2
                return f"{float(value) * rng.lognormvariate(0, error):.{decimals}f}"
            return f"{float(value):.2f}" if "shortened" in faults else value
        if column.kind == "date" and {"imprecise", "shortened"} <= faults:
            return value[:4]
        if column.kind == "people" and "restyled" in faults:
            people = [person.split() for person in value.split(", ")]
            short = "imprecise" in faults
            words = [f"{family}, {given[0] if short else given}" for given, family in people]
        elif column.kind == "category" and "restyled" in faults and not value.isdigit():
            words = [word[:3] for word in words]
        elif column.kind in ("text", "prose"):
            if "shortened" in faults:
                kept = [word for word in words if rng.random() > 0.45 * self._noise]
                words = kept or words
            if "extended" in faults:
                count = rng.randint(1, 1 + round(len(words) * self._noise))
                words += [self._filler() for _ in range(count)]
            if "restyled" in faults:
                words = [self._restyled(word) for word in words]
        text = " ".join(words)
        for _ in range(("misspelt" in faults) * rng.choice([1, 1, 1, 2])):
            text = self._misspelt(text)
        return text

    def _restyled(self, word: str) -> str:
        luck = self._rng.random()
        if luck < 0.1:
            return word[: max(3, len(word) * 2 // 3)]
        if luck < 0.2:
            return word + self._rng.choice(ascii_lowercase)
        return word.replace("-", self._rng.choice(["", "", " "]))

    def _misspelt(self, text: str) -> str:
        at = self._rng.randrange(len(text))
        other = self._rng.choice(digits if text[at].isdigit() else ascii_lowercase)
        swapped = text[at : at + 2][::-1]
        start, end = text[:at], text[at + 1 :]
        edits = [start + other + end, start + end or text, start + swapped + end[1:]]
        return self._rng.choice([*edits, start + other + text[at:]][: 1 if other.isdigit() else 4])
