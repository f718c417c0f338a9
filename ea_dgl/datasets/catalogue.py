"""The published data sets, and where their authors keep them.

No publisher's README states a checksum. Each archive says where its own comes from.
"""

from dataclasses import dataclass
from itertools import product

from ea_dgl.common.errors import unknown_name


@dataclass(frozen=True)
class Archive:
    file_name: str
    address: str
    checksum: str
    """`sha512:HEX`, or `git:HEX` for the id under which Git stores the file."""
    credit: str


@dataclass(frozen=True)
class Dataset:
    archive: Archive
    files: dict[str, str]
    """By its name in the data set's folder, how each file's path in the archive ends."""


_OPENEA_PAPER = "Sun et al., A Benchmarking Study of Embedding-based Entity Alignment, VLDB 2020"
# The checksum is that in github.com/mberr/ea-sota-comparison, src/kgm/data/loaders.py.
_OPENEA = Archive(
    "OpenEA_dataset_v1.1.zip",
    "https://www.dropbox.com/s/nzjxbam47f9yk3d/OpenEA_dataset_v1.1.zip?dl=1",
    "sha512:b7d1465c60130a02e9eec85e43841bb2d777fd2d13133f06c29d5507bc12cb29"
    "ebec1065319a5d746fe261ee459dba7c16d61095d7cc7038274dc63932e93029",
    _OPENEA_PAPER,
)
# The checksum is that in PyKEEN, src/pykeen/datasets/ea/openea.py.
# figshare's main host answers scripts with an empty page; this one serves the same files.
_OPENEA_2 = Archive(
    "OpenEA_dataset_v2.0.zip",
    "https://ndownloader.figshare.com/files/34234391",
    "sha512:c1589f185f86e05c497de147b4d6c243c66775cb4b50c6b41ecc71b36cfafb4c"
    "9f86fbee94e1e78a7ee056dd69df1ce3fc210ae07dc64955ad2bfda7450545ef",
    _OPENEA_PAPER,
)
# The checksum has the same source as that of OpenEA 1.1.
_DBP15K = Archive(
    "dbp15k.tar.gz",
    "https://github.com/nju-websoft/JAPE/raw/89bbb661dac8908ee4258863051ff569a4483b20"
    "/data/dbp15k.tar.gz",
    "sha512:a3bcee42dd0ecfd7188be36c57b9ec6d57b2995d0cf6a17e8fd6f302b4e70d2f"
    "c354282f7f7130040bcdcc6c7a55eab7a3af4c361fb1fd98c376bda1490e3f9d",
    "Sun, Hu and Li, ISWC 2017",
)
# The checksum is the file's id in that commit.
_SRPRS = Archive(
    "entity-alignment-full-data.7z",
    "https://github.com/nju-websoft/RSN/raw/8025dd0ab6e291cdad114632f96fe49ab594f2e1"
    "/entity-alignment-full-data.7z",
    "git:b6ba3093eb096b2fa9ce13f7f59415fe19f86dc1",
    "Guo, Sun and Hu, ICML 2019",
)


def _of_both_sides(*names: str) -> list[str]:
    return [f"{name}_{side}" for name in names for side in (1, 2)]


def _under(folder: str, names: list[str]) -> dict[str, str]:
    return {name: f"{folder}/{name}" for name in names}


def _catalogue() -> dict[str, Dataset]:
    folds = [f"721_5fold/{k}/{part}_links" for k in "12345" for part in ("train", "valid", "test")]
    openea = [*_of_both_sides("rel_triples", "attr_triples"), "ent_links", *folds]
    ids = [*_of_both_sides("triples", "ent_ids", "rel_ids"), "sup_ent_ids", "ref_ent_ids"]
    found = {}
    for family, archive in (("openea", _OPENEA), ("openea-2", _OPENEA_2)):
        for parts in product(("EN_FR", "EN_DE", "D_W", "D_Y"), ("15K", "100K"), ("V1", "V2")):
            pair = "_".join(parts)
            found[f"{family}/{pair}"] = Dataset(archive, _under(pair, openea))
    for pair in ("zh_en", "ja_en", "fr_en"):
        files = _under(f"{pair}/0_3", ids) | _under(pair, _of_both_sides("training_attrs"))
        found[f"dbp15k/{pair}"] = Dataset(_DBP15K, files)
    for pair, version in product(("en_fr", "en_de", "dbp_wd", "dbp_yg"), ("V1", "V2")):
        name = f"srprs/{pair}" + ("_dense" if version == "V2" else "")
        found[name] = Dataset(_SRPRS, _under(f"{pair}_15k_{version}/mapping/0_3", ids))
    return found


DATASETS = _catalogue()


def find_dataset(typed: str) -> str:
    """The catalogue's spelling of a name."""

    def plain(name: str) -> str:
        return name.lower().replace("-", "_").strip("/ ")

    for name in DATASETS:
        if plain(name) == plain(typed):
            return name
    for name in DATASETS:
        if plain(name).endswith(f"/{plain(typed)}"):
            return name
    raise unknown_name("data set", typed, DATASETS)
