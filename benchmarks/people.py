"""A generated register of people, some of whom were entered more than once."""

from datetime import date, timedelta
from random import Random
from string import ascii_lowercase, digits

import polars as pl

from ea_dgl.datasets.synthetic.columns import vocabulary

Row = dict[str, str | None]
COPIES, HOUSEMATES = 0.2, 0.25


def generate_people(rows: int, random_seed: int = 0) -> tuple[pl.DataFrame, list[int]]:
    """The table, and the person in each row. A quarter live with a relative of the same name."""
    rng = Random(random_seed)
    given, family = vocabulary(5000, 0.9, rng), vocabulary(max(rows // 10, 2000), 0.7, rng)
    street, town = vocabulary(max(rows // 50, 500), 0.6, rng), vocabulary(2000, 0.8, rng)
    people: list[Row] = []
    for _ in range(round(rows * (1 - COPIES))):
        person = {
            "first_name": given(),
            "surname": family(),
            "dob": str(date(1930, 1, 1) + timedelta(rng.randrange(28_000))),
            "address": f"{rng.randint(1, 200)} {street()} {rng.choice(['street', 'road', 'lane'])}",
            "city": town(),
            "phone": f"{rng.randrange(10**8, 10**9)}" if rng.random() < 0.6 else None,
        }
        if people and rng.random() < HOUSEMATES:
            relative = rng.choice(people)
            person |= {key: relative[key] for key in ("surname", "address", "city")}
        people.append(person)
    persons = list(range(len(people)))
    copied = rng.choices(persons, k=rows - len(people))
    people += [with_slips(people[person], rng, (1, 2, 2, 3)) for person in copied]
    order, persons = rng.sample(range(rows), rows), persons + copied
    table = pl.DataFrame(people, dict.fromkeys(people[0], pl.String))
    return table[order], [persons[row] for row in order]


def with_slips(row: Row, rng: Random, counts: tuple[int, ...] = (1, 2)) -> Row:
    """Some cells are left empty, or have a letter dropped, changed or swapped."""
    copy, filled = dict(row), [key for key, value in row.items() if value]
    for key in rng.sample(filled, min(rng.choice(counts), len(filled))):
        text = row[key] or ""
        at = rng.randrange(len(text))
        other = rng.choice(digits if text[at].isdigit() else ascii_lowercase)
        edits = [other + text[at + 1 :], text[at + 1 :], text[at : at + 2][::-1] + text[at + 2 :]]
        is_emptied = rng.random() < 0.25 and key != filled[0]
        copy[key] = None if is_emptied else text[:at] + rng.choice(edits)
    return copy
