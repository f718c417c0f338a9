import csv
import io
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from ea_dgl.common.errors import InputError
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.tables.read import read_tables

ROWS = [("007", "knows", "NA"), ("NA", "knows", "Zoë"), ("Zoë", "likes", "007")]
CLEAN = "007,knows,NA\nNA,knows,Zoë\nZoë,likes,007\n"
HEADED = "head,relation,tail\n" + CLEAN


def rebuilt(pattern, header=""):
    return header + "".join(pattern.format(*row) + "\n" for row in ROWS)


def workbook(*sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def parquet(table):
    content = io.BytesIO()
    table.write_parquet(content)
    return content.getvalue()


SAVED = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": HEADED.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "header in other words": "Source ID, Relation Type ,TARGET\n" + CLEAN,
    "header with one odd word": "subject,verb,object\n" + CLEAN,
    "columns in another order": rebuilt("{0},{2},{1}", "source,target,relation\n"),
    "pandas index": rebuilt("0,{},{},{}", ",head,relation,tail\n"),
    "title and header": "Our graph, exported today\n,,\n" + HEADED,
    "title alone": "Our graph\n\n" + CLEAN,
    "separator hint": "sep=;\n" + HEADED.replace(",", ";"),
    "comments": "# from the CRM, last night, by hand\n" + CLEAN + "#end\n",
    "byte-order mark and CRLF": "\ufeff" + HEADED.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": HEADED.replace(",", "\t").encode("utf-16"),
    "quotes": rebuilt('"{}", "{}" ,"{}"'),
    "quoted tabs": rebuilt('"{}"\t"{}"\t"{}"'),
    "empty rows": "\n" + CLEAN.replace("\n", "\n \n,,\n"),
    "stray spaces": rebuilt(" {} ,\xa0{}, {}\t"),
    "empty columns": rebuilt(",{},{},{},,"),
    "no final line break": CLEAN.rstrip(),
    "two files joined": HEADED + HEADED,
    "workbook": workbook([["Our graph"], [], ["Head", "Relation", "Tail"], *ROWS]),
    "workbook without header": workbook([], [["A cover sheet"]], ROWS),
    "parquet": parquet(pl.DataFrame(ROWS, orient="row")),
}


def test_clean_table(read):
    assert read(CLEAN).triples == set(ROWS)


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_bytes(read, form):
    assert read(SAVED[form]).digests == read(CLEAN).digests


@pytest.mark.parametrize("text", ["e1,r,e2\ne2,r,e3\n", "entity1,rel,entity2\nentity2,rel,x9\n"])
def test_a_first_row_that_only_looks_like_a_header_is_data(read, text):
    assert len(read(text).triples) == 2


def test_duplicates_and_self_loops(read):
    assert read("a,r,a\na,r,b\na,r,b\n").triples == {("a", "r", "a"), ("a", "r", "b")}


def test_an_entity_with_attributes_only(read):
    graph = read("head,relation,tail\n", attributes="c,age,7\nc,note,\n")
    assert graph.values == {("c", "age", "7"), ("c", "note", None)}
    assert graph.linkable == {"c"}


def test_stray_quotes_in_tsv_are_text(read):
    rows = [("a", "name", '"love 2000'), ("b", "name", '"Heroes" (album)'), ("c", "name", '12"')]
    text = "".join("\t".join(row) + "\n" for row in rows)
    assert read(CLEAN, attributes=text).values == set(rows)


def test_a_column_for_each_attribute(read):
    graph = read("ID;Name;Born\np1;Ada Byron;1815\np2;Alan Turing;\n")
    assert graph.names == {"p1": "Ada Byron", "p2": "Alan Turing"}
    assert ("p1", "Born", "1815") in graph.values
    assert len(graph.values) == 3


def test_a_wide_table_is_told_from_triples_with_spare_columns(read):
    assert len(read("id,name,start,end\nx1,Fair,1889,1890\n").values) == 3
    assert read("id,source,target,type\n1,x1,x2,r\n").triples == {("x1", "r", "x2")}
    assert read(CLEAN, attributes="x1,id,77\n").values == {("x1", "id", "77")}


def test_what_is_left_unread_is_reported(read):
    sheets = workbook([["s", "p", "o", "weight"], ["x1", "r", "x2", 1]], [["other"]])
    assert read(sheets).summary["notices"][:2] == [
        "left: Read the sheet 'Sheet1', but not 'Sheet2'. --read left.sheet=NAME picks another.",
        "left: Columns that were not read: weight.",
    ]


def test_numbers_and_dates_in_a_workbook(read):
    rows = [[7, "born", date(1815, 12, 10)], [12345678901, "height", 1.5], ["007", "age", 36]]
    assert read(CLEAN, attributes=workbook(rows)).values == {
        ("7", "born", "1815-12-10"),
        ("12345678901", "height", "1.5"),
        ("007", "age", "36"),
    }


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1.0, float("nan")], {"1", None}),
        ([Decimal("1.50"), None], {"1.50", None}),
        ([date(2020, 1, 2), None], {"2020-01-02", None}),
        ([datetime(2020, 1, 2), datetime(2020, 1, 2, 3)], {"2020-01-02", "2020-01-02T03:00:00"}),
        ([timedelta(days=1), None], {"P1D", None}),
        ([True, False], {"true", "false"}),
        ([["a", "b"], []], {"a", "b", None}),
        ([b"a", None], {"a", None}),
        ([{"k": 1}, None], {'{"k":1}', None}),
        ([None, None], {None}),
    ],
)
def test_data_frames_of_any_type(read, values, expected):
    kinds = pl.Series(["x", "x"], dtype=pl.Categorical)
    table = pl.DataFrame({"value": values, "entity": [1, 2], "attribute": kinds})
    assert {row[2] for row in read(CLEAN, attributes=parquet(table)).values} == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "graph.csv: the file is empty"),
        (" \n\t\n", "graph.csv: the file is empty"),
        ("head,relation,tail\n", "holds no triples"),
        (CLEAN + "\na,b\n", "graph.csv, line 5: expected 3 columns"),
        ("a\n" + CLEAN, "line 1: expected 3 columns"),
        ('a,r,"two\nlines"\nshort,row\n' + CLEAN, "line 3: expected 3 columns"),
        (CLEAN + "a,name,Smith, John\n", "line 4: .* found 4. Put quotes"),
        ("id,name\n1,Al\n4.00638E+12,Bo\n", "line 3: a spreadsheet has rounded the id"),
        (CLEAN + "a,,c\n", "line 4: the relation is empty"),
        (CLEAN + '"a,r,b\nc",r,d\n', "line 4: a quote opens here and closes on line 5"),
        (CLEAN + '"a\nc",r,d\n', "line 4: an id runs over several lines"),
        (CLEAN.encode() + "é,r,b".encode("cp1252"), "line 4: not UTF-8 .*encoding=NAME"),
        (b"a,r,b\n\0\0\0", "line 2: not UTF-8"),
        (workbook([[], ["a", "r", "b"], ["c", "r"]]), "line 3: the tail is empty"),
        (workbook([]), "the workbook is empty"),
        (workbook(ROWS)[:300], "not a workbook"),
        (b"PAR1 nothing PAR1", "not a Parquet file"),
        (Path("absent.tsv"), "absent.tsv: No such file"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_bad_tables(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_stray_cell_far_from_the_table_is_refused(read):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", "b")
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        read(content.getvalue())


def test_literal_rows_among_triples(read):
    graph = read(
        'Q1\tcapital\tQ2\nQ1\tlabel\t"France"\nQ2\tlabel\t"Paris"\nQ2\tpopulation\t2100000\n'
        'Q2\tmotto\t"Fluctuat"@LA\nQ2\triver\tQ3\n'
    )
    assert graph.triples == {("Q1", "capital", "Q2"), ("Q2", "river", "Q3")}
    assert graph.names == {"Q1": "France", "Q2": "Paris", "Q3": None}
    assert ("Q2", "motto", "Fluctuat", "la", None) in graph.attributes
    assert "label, population" in graph.summary["notices"][0]


def test_where_ids_are_words_so_are_tails(read):
    text = "Paris,in,France\nLyon,in,Gaul\nParis,label,Paris\nLyon,label,Lyons\nLyon,since,43\n"
    assert read(text).triples == {("Paris", "in", "France"), ("Lyon", "in", "Gaul")}
    assert len(read(text, value_relations="since").triples) == 4


def test_a_label_relation_between_entities_stays_an_edge(read):
    assert len(read("Help,label,Parlophone\nParlophone,owner,EMI\n").triples) == 2


cells = st.text('ab ,;|\t"\né', min_size=1, max_size=6).map(str.strip).filter(bool)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(cells, min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_is_read_back(values, separator, quoting):
    rows = [(f"x{number}", "note", value) for number, value in enumerate(values)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows([("entity", "attribute", "value"), *rows])
    (table,) = read_tables(text.getvalue().encode(), InputFile(path=Path("values.csv")))
    assert table.rows.select(table.headings).rows() == rows


words = st.sampled_from(["Q1", "Q2", "Q3", "7", "Paris", "New_York"])
triples = st.lists(st.tuples(words, st.sampled_from(["near", "label"]), words), min_size=1)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(triples, st.randoms())
def test_row_order_changes_nothing(read, rows, random):
    shuffled = random.sample(rows, len(rows))
    first, second = (read("\n".join(map(",".join, part))) for part in (rows, shuffled))
    assert (first.digests, first.summary) == (second.digests, second.summary)
    assert first.triples | first.values == set(rows)
