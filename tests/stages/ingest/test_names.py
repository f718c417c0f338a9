from hashlib import md5
from random import Random
from string import ascii_letters
from uuid import UUID

import polars as pl
import pytest

from ea_dgl.stages.ingest.names import names_in_ids

WORDS = {
    "http://dbpedia.org/resource/Kim_Dae-jung": "Kim Dae-jung",
    "http://dbpedia.org/resource/AC/DC": "AC/DC",
    "http://dbpedia.org/resource/Apollo_11": "Apollo 11",
    "http://example.org/places#S%C3%A3o_Paulo": "São Paulo",
    "http://example.org/Lyon/": "Lyon",
    "http://example.org/Ada#me": "Ada",
    "<http://example.org/Oslo>": "Oslo",
    "dbr:Paris": "Paris",
    "Star Wars: Episode IV": "Star Wars: Episode IV",
    "2008年夏季奥运会": "2008年夏季奥运会",
    "京": "京",
    "Москва": "Москва",
    "القاهرة": "القاهرة",
    "दिल्ली": "दिल्ली",
}
CODES = [
    "Q42",
    "L000123",
    "person123",
    "person_123",
    "007",
    "m.0dgw9r",
    "http://www.wikidata.org/entity/Q42",
    "http://example.org/things/17#id",
    "urn:uuid:5a249996-dcfa-3eff-9f0e-a91fd1503ae4",
    "urn:left:abcdefabcdefabcd",
    "da39a3ee5e6b4b0d3255bfef95601890afd80709",
    "_:anon",
]
random = Random(0)
FAMILIES = {
    "counter": lambda n: f"http://example.org/Shop_Item-{n}",
    "counter in another script": lambda n: f"人物{n}",
    "uuid": lambda n: str(UUID(int=random.getrandbits(128))),
    "short hash": lambda n: md5(bytes([n])).hexdigest()[:6],
    "random letters": lambda n: "".join(random.choices(ascii_letters, k=9)),
    "same ending": lambda n: f"http://example.org/people/{n}/profile",
}


def test_words_are_names_and_codes_are_not():
    ids = [*WORDS, *CODES]
    assert dict(zip(ids, names_in_ids(pl.Series(ids)), strict=True)) == WORDS | dict.fromkeys(CODES)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_of_codes_gives_no_names(family):
    assert names_in_ids(pl.Series(map(FAMILIES[family], range(200)))).count() == 0


VALUES = """\
Paris,http://www.w3.org/2000/01/rdf-schema#label,"Parigi"@it
Paris,http://www.w3.org/2000/01/rdf-schema#label,"City of Paris"@en
Paris,title,Capital
Paris,nickname,Paname
Q2,foaf:NAME,Lyon
Q3,label,Q3
"""


def test_a_label_outranks_the_id(read):
    names = read("Paris,near,Orly\n", attributes=VALUES).names
    assert names == {"Paris": "City of Paris", "Orly": "Orly", "Q2": "Lyon", "Q3": None}


def test_the_setting_says_which_attribute(read):
    graph = read("Paris,near,Orly\n", attributes=VALUES, name_attribute="alias, Nickname")
    assert (graph.names["Paris"], graph.names["Q2"]) == ("Paname", None)
    assert graph.summary["missing_name_attributes"] == ["alias"]


def test_names_off_hides_them_everywhere(read):
    graph = read("Paris,near,Orly\n", attributes=VALUES, names=False)
    assert set(graph.names.values()) == {None}
    assert graph.values == {("Paris", "nickname", "Paname")}


@pytest.mark.parametrize("attribute", ["P102_has_title", "companyName", "p17"])
def test_names_under_another_attribute_are_found_from_the_data(read, attribute):
    names = {f"Q{n}": f"{ascii_letters[26 + n]}ora, Lin" for n in range(20)}
    rows = [f"{id_}\t{attribute}\t{name}\n{id_}\tplace_name\tOslo\n" for id_, name in names.items()]
    rows += [f"{id_}\tnote\tseen on day {id_}\n" for id_ in names]
    graph = read("Q0,near,Q1\n", attributes="".join(rows))
    assert graph.names == names
    assert graph.reading.endswith(f"named by {attribute}")
    hidden = read("Q0,near,Q1\n", attributes="".join(rows), names=False)
    assert {row[1] for row in hidden.values} == {"place_name", "note"}


def test_long_titles_are_names_unless_something_shorter_is(read):
    rows = [
        (f"{letter}n the Theory of {'Rather ' * 9}Long Things", f"{letter}ora")
        for letter in ascii_letters[26:]
    ]
    for width in (1, 2):
        text = "".join("\t".join([str(at), *row[:width]]) + "\n" for at, row in enumerate(rows))
        graph = read("\t".join(["id", "long", "short"][: width + 1]) + "\n" + text)
        assert graph.names["0"] == rows[0][width - 1]


def test_a_side_with_no_names_is_reported(read):
    assert "No entity of the left graph has a name" in read("Q0,near,Q1\n").notices
    assert not read("Paris,near,Orly\n").notices


def test_a_source_is_numbered_and_named_by_its_own_name(read):
    chain = "".join(f"e{number}\tp\te{number + 1}\n" for number in range(30))
    sides = {side: read(chain, side=side, types=("Town",)) for side in ("left", "crm", "erp")}
    assert len({tuple(own.names) for own in sides.values()}) == 3
    assert sides["crm"].triples == sides["left"].triples
    assert "The source 'crm' has no classes" in sides["crm"].notices
    assert "No entity of the source 'crm' has a name" in sides["crm"].notices
    assert "The left graph has no classes" in sides["left"].notices
