"""What a table means is decided from its data as well as its headings."""

import csv
import io
import json
from random import Random

import polars as pl
import pytest
import xlsxwriter

from ea_dgl.common.errors import InputError

random = Random(0)


def word(random=random):
    return "".join(random.choice("bdfgklmnprst") + random.choice("aeiou") for _ in range(3)).title()


CITIES = [word() for _ in range(6)]
PEOPLE = [
    {"n": n, "name": f"{word()} {word()}", "city": CITIES[n % 6], "born": f"19{n + 10}-03-14"}
    | {"a": n % 13, "b": (7 * n + 1) % 17, "kind": ("knows", "likes", "owns")[n % 3]}
    for n in range(40)
]


def table(header, row):
    return (header + "\n") * bool(header) + "".join(row.format(**own) + "\n" for own in PEOPLE)


@pytest.mark.parametrize(
    ("header", "row", "id_"),
    [
        ("customer_id,name,city", "c{n},{name},{city}", "c{n}"),
        ("id,title", "{n},{name}", "{n}"),
        ("id,name,value", "c{n},{name},{a}", "c{n}"),
        ("event_id,name,start,end", "c{n},{name},{born},{born}", "c{n}"),
        ("no,name,entity,city", "c{n},{name},{kind},{city}", "c{n}"),
        ("Kunde,Bezeichnung,Ort", "K-{n},{name},{city}", "K-{n}"),
        ("name,city,idCustomer", "{name},{city},{n}", "{n}"),
        (",rec_id,name", "{n},r{n},{name}", "r{n}"),
        ("id,name,from,to", "{n},{name},{city},{kind}", "{n}"),
        ("", "c{n},{name},{born}", "c{n}"),
        ("", "{n},{name},{born},{city}", "{n}"),
    ],
)
def test_records(read, header, row, id_):
    graph = read(table(header, row))
    assert graph.names == {id_.format(**own): own["name"] for own in PEOPLE}
    assert not graph.triples


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("name,city,born", "{name},{city},{born}"),
        ("name", "{name}"),
        ("shop_id,name,a", "{a},{name},{b}"),
    ],
)
def test_records_without_an_id_are_numbered_by_row(read, header, row):
    graph = read(table(header, row))
    assert graph.names == {str(own["n"] + 1): own["name"] for own in PEOPLE}
    assert "numbered by row" in graph.reading


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,src,rel,dst", "{n},e{a},{kind},e{b}"),
        ("from,to,kind", "e{a},e{b},{kind}"),
        ("Source,Target,Type,Label,Weight", "e{a},e{b},Directed,{kind},{n}"),
        ("Subjekt,Prädikat,Objekt", "e{a},{kind},e{b}"),
        ("nr,who,did,whom,when", "{n},e{a},{kind},e{b},{born}"),
        ("head,relation,tail,start,end", "e{a},{kind},e{b},{born},{born}"),
        ("?s\t?p\t?o", "<e{a}>\t<{kind}>\t<e{b}>"),
        ("", "e{a},{kind},e{b},{born}"),
        ("Event ID,Source Name,Event Text,Target Name", "{n},e{a},{kind},e{b}"),
        ("id,entity,attribute,value", "{n},e{a},{kind},e{b}"),
    ],
)
def test_edges(read, header, row):
    expected = {(f"e{own['a']}", own["kind"], f"e{own['b']}") for own in PEOPLE}
    assert read(table(header, row)).triples == expected


@pytest.mark.parametrize(
    ("header", "row", "option", "entities"),
    [
        ("", "{a},3,{b},{a},{b}", {"edges": "1,2,3"}, 17),
        ("", "e{a},e{b},{kind}", {"edges": "1,3,2"}, 17),
        ("id,home,work", "{n},{a},{b}", {"id": "id"}, 40),
        ("id,name,source,target", "{n},{name},e{a},e{b}", {"id": "id"}, 40),
        ("", "{name},{name} Ltd", {"header": False}, 40),
    ],
)
def test_an_ambiguous_table_names_the_option_that_settles_it(read, header, row, option, entities):
    with pytest.raises(InputError, match=rf"--read left\.{next(iter(option))}="):
        read(table(header, row))
    assert read(table(header, row), options=option).summary["entities"] == entities


@pytest.mark.parametrize("row", ["{n},1{a},9{n}", "Q{n},P{n},Q9{n}", "{name},{kind},{city}"])
def test_a_few_triples_without_a_header_need_not_share_an_entity(read, row):
    assert len(read(table("", row)).triples) == len(PEOPLE)


def test_one_column_whose_values_hold_separators(read):
    names = [f"{own['name']}{'; Jr' * (own['n'] == 3)}" for own in PEOPLE]
    assert sorted(read("\n".join(["name", *names])).names.values()) == sorted(names)


def test_totals_are_no_record(read):
    graph = read(table("id,name,sum", "{n},{name},{a}") + "Total,,234\n")
    assert (len(graph.names), "Skipped line 42" in graph.notices) == (40, True)


def test_the_columns_of_an_edges_ends_become_their_values(read):
    text = table("rel,x_index,x_name,y_index,y_name", "{kind},{a},Gene {a},{b},Gene {b}")
    graph = read(text, options={"edges": "x_index,rel,y_index"})
    assert graph.names == {str(number): f"Gene {number}" for number in range(17)}


def test_options(read):
    text = "x;1:Zo\xeb;2:secret\ny;3:Al;4:secret\n".encode("cp1250")
    options = {"separator": ":", "encoding": "cp1250", "header": False, "id": "1", "ignore": "3"}
    assert read(text, options=options).values >= {("x;1", "column 2", "Zoë;2")}
    assert "secret" not in {value for *_, value in read(text, options=options).values}
    for option in ("id", "ignore"):
        with pytest.raises(InputError, match="no column 'nmae', only id, name"):
            read("id,name\n1,Al\n", options={option: "nmae"})


def test_an_id_that_says_what_a_thing_is_stays_a_value(read):
    graph = read("isbn,title\n9780140449136,Crime\n9783499225085,Pest\n")
    assert ("9780140449136", "isbn", "9780140449136") in graph.values
    assert {row[1] for row in read(table("nr,name", "{n},{name}")).values} == {"name"}


def test_a_column_of_other_records_ids_gives_edges(read):
    graph = read(table("id,name,manager_id,shop_id", "{n},{name},{a},{b}"))
    assert graph.triples == {(str(own["n"]), "manager_id", str(own["a"])) for own in PEOPLE}


def test_different_records_under_one_id_are_kept_apart(read):
    text = table("id,name,born", "c{n},{name},{born}")
    again = f"c4,{PEOPLE[4]['name']},2001-01-01\n"
    graph = read(text + "c3,Someone Else,2000-01-01\n" + again)
    assert (graph.names["c3"], graph.names["c3#2"]) == (PEOPLE[3]["name"], "Someone Else")
    assert ("c4", "born", "2001-01-01") in graph.values
    assert "c3 on lines 5, 42" in graph.notices
    assert "c4 on lines 6, 43" in graph.notices


def test_no_row_is_lost_to_a_hash_or_a_quote(read):
    assert len(read("# 1 Hits\tby\tElvis\n#1 Crush\tby\tGarbage\nSong\tby\tElvis\n").triples) == 3
    assert read("name,id,city\n# 1 Nails,1,Oslo\nBob,2,Rome\n").names["1"] == "# 1 Nails"
    switched_off = read("Q1,r,Q2\n# Q2,r,Q3\nQ3,r,Q1\n")
    assert (len(switched_off.triples), "comments: line 2" in switched_off.notices) == (2, True)
    text = 'id,name,size\n1,"Big Al,12\n2,Bob,13\n3,Monitor 24",14\n4,Zed,15\n'
    with pytest.raises(InputError, match=r"line 2: a quote opens here.*left\.quote=none"):
        read(text)
    assert len(read(text, options={"quote": "none"}).names) == 4
    assert len(read(text, options={"quote": "double"}).names) == 2


def test_other_quoting(read):
    weka = "id,name,city\n1,'art\\'s deli, inc','los angeles'\n2,spago,'new york'\n"
    assert read(weka).names == {"1": "art's deli, inc", "2": "spago"}
    assert read('id,name\n1,"a \\"big\\", red one"\n').names == {"1": 'a "big", red one'}
    assert read("id,name\n1,'Allo 'Allo\n2,Dad's Army\n").names["1"] == "'Allo 'Allo"


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Zoë"),
        ("cp1252", "Hélène Muñoz – €5"),
        ("cp1250", "Łukasz Wałęsa z Łodzi"),
        ("cp1251", "Иван Петров"),
        ("cp932", "山田太郎です"),
        ("utf-16-le", "Zoë"),
    ],
)
def test_legacy_encodings(read, encoding, name):
    assert read(f"id,name\n1,{name}\n".encode(encoding)).names == {"1": name}


def test_a_workbook_is_read_as_it_is_shown(read):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet("Notes").write_row(0, 0, ["a", "b", "c"])
        sheet = book.add_worksheet("Data")
        sheet.write_row(0, 0, ["id", "g", "opens", "zip", "sum"])
        cells = [(7, "000"), (6.674e-11, "0.00E+00"), (0.5625, "hh:mm"), (12345678, "00000-0000")]
        for at, (number, layout) in enumerate([*cells, (0.1 + 0.2, "General")]):
            sheet.write_number(1, at, number, book.add_format({"num_format": layout}))
    graph = read(content.getvalue(), options={"sheet": "data"})
    shown = {"g": "6.674e-11", "opens": "13:30:00", "zip": "01234-5678", "sum": "0.3"}
    assert graph.values == {("007", *pair) for pair in shown.items()}
    with pytest.raises(InputError, match="no sheet 'x', only 'Notes', 'Data'"):
        read(content.getvalue(), options={"sheet": "x"})


def test_list_columns_do_not_multiply(read, tmp_path):
    lists = {f"list {at}": [[f"v{item}" for item in range(30)]] for at in range(12)}
    pl.DataFrame({"id": ["e"], **lists}).write_parquet(tmp_path / "lists.parquet")
    assert len(read(tmp_path / "lists.parquet").values) == 360


def as_text(separator, quoting, encoding="utf-8", ending="\n", title=""):
    def save(rows):
        text = io.StringIO()
        csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(
            rows
        )
        return (title + text.getvalue()).encode(encoding)

    return save


def as_workbook(rows):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number + 1, 1, row)
    return content.getvalue()


def as_parquet(rows):
    content = io.BytesIO()
    pl.DataFrame(rows[1:], rows[0], orient="row").write_parquet(content)
    return content.getvalue()


def objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


DIALECTS = [
    as_text(",", csv.QUOTE_MINIMAL),
    as_text(";", csv.QUOTE_MINIMAL, "cp1252", "\r\n", "Export of today\r\n\r\n"),
    as_text("\t", csv.QUOTE_MINIMAL, "utf-16"),
    as_text("|", csv.QUOTE_ALL, "utf-8-sig"),
    as_workbook,
    as_parquet,
    lambda rows: json.dumps(objects(rows), indent=1),
    lambda rows: json.dumps({"count": 3, "items": objects(rows)}),
    lambda rows: "\n".join(map(json.dumps, objects(rows))),
]


def random_table(random, layout):
    """Its rows under a header of invented words, and the triples and values that they mean."""
    count = random.randint(25, 60)
    ids = [random.choice("ek") * 2 + str(number) for number in random.sample(range(999), count)]
    headings = [word(random).lower() for _ in range(6)]
    if layout == "edges":
        kinds = [word(random).lower() for _ in range(3)]
        edges = [(random.choice(ids), random.choice(kinds), random.choice(ids)) for _ in range(150)]
        extra = random.random() < 0.5
        rows = [[*edge, *[f"2020-01-{random.randint(10, 28)}"] * extra] for edge in edges]
        return [headings[: 3 + extra], *rows], set(edges), set()
    makers = [
        lambda: word(random) + random.choice([" ", ", ", "; ", " José ", ' 5" ']) + word(random),
        lambda: f"19{random.randint(10, 99)}-01-{random.randint(10, 28)}",
        lambda: random.choice(CITIES),
        lambda: random.choice(["", str(random.randint(1, 9999))]),
    ]
    makers = [makers[0], *random.sample(makers[1:], random.randint(1, 3))]
    cells = [[make() for make in makers] for _ in ids]
    names = headings[1 : len(makers) + 1]
    if layout == "numbered records":
        ids = [str(number + 1) for number in range(count)]
    values = {
        (id_, name, cell)
        for id_, row in zip(ids, cells, strict=True)
        for name, cell in zip(names, row, strict=True)
        if cell
    }
    if layout == "values":
        return [["entity", "attribute", "value"], *sorted(values)], set(), values
    if layout == "numbered records":
        return [names, *cells], set(), values
    rows = [[id_, *row] for id_, row in zip(ids, cells, strict=True)]
    return [[f"{headings[0]}_id", *names], *rows], set(), values


@pytest.mark.parametrize("layout", ["records", "numbered records", "edges", "values"])
@pytest.mark.parametrize("dialect", range(len(DIALECTS)))
def test_random_tables_come_back_in_every_layout_and_dialect(read, layout, dialect):
    for seed in range(2):
        rows, triples, values = random_table(Random(f"{layout} {dialect} {seed}"), layout)
        graph = read(DIALECTS[dialect](rows), "table")
        assert (graph.triples, graph.values) == (triples, values)
