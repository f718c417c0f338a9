"""Turns what an input option names into files on this machine.

An object or a live database is copied afresh for each run. The cache knows the copy by its
contents, as it knows any file, so it notices every change.
"""

from dataclasses import dataclass
from pathlib import Path, PurePath
from tempfile import mkdtemp

from ea_dgl.formats.input_files import InputFile, ReadOptions, Shown, unpacked_name
from ea_dgl.formats.locations import OBJECT_SCHEMES, Location, scheme
from ea_dgl.formats.parts import local_parts, partition_of

_LOGS = ("-wal", ".wal")
"""Beside a SQLite or DuckDB file, these hold changes that the file itself lacks."""


@dataclass(frozen=True)
class _Part:
    path: Path
    name: PurePath
    """From the folder that was named."""
    origin: str | None = None


def input_files(
    role: str,
    given: list[Location],
    options: ReadOptions,
    scratch: Path | None,
    preview: bool = False,
) -> tuple[InputFile, ...]:
    """Copies go into `scratch`. Without it nothing is fetched, and a URL gets a stand-in."""
    parts = [part for place in given for part in _parts(place, options, scratch, preview)]
    files = []
    for part in parts:
        table = _table_name(part.name) if len(parts) > 1 else ""
        files.append(
            InputFile(
                path=part.path,
                options=options.for_table(table),
                role=role,
                table=table,
                partition=partition_of(part.name),
                origin=Shown(part.origin) if part.origin else None,
                preview=preview,
            )
        )
    return tuple(files)


def _table_name(name: PurePath) -> str:
    """`papers` for `papers.csv.gz`, and `papers/part-0` for `papers/year=2020/part-0.csv`."""
    stem = unpacked_name(Path(name.name)).stem
    # The cache numbers the folders of its copies.
    folders = [own for own in name.parent.parts if "=" not in own and not own.isdigit()]
    return "/".join([*folders, stem])


def _parts(
    place: Location, options: ReadOptions, scratch: Path | None, preview: bool
) -> list[_Part]:
    if isinstance(place, Path):
        top, paths = local_parts(place)
        parts = [_Part(path, path.relative_to(top)) for path in paths]
        return [
            _dumped(part.path, part.name, options, scratch, preview)
            if scratch and not preview and _has_log(part.path)
            else part
            for part in parts
        ]
    if scratch is None:
        return [_Part(Path("not fetched"), PurePath("not fetched"), place)]
    if scheme(place) not in OBJECT_SCHEMES:
        return [_dumped(place, PurePath("database"), options, scratch, preview)]
    from ea_dgl.formats.remote import download

    folder = Path(mkdtemp(dir=scratch))
    copies = download(place, folder, preview)
    return [_Part(path, path.relative_to(folder), url) for path, url in copies.items()]


def _has_log(path: Path) -> bool:
    logs = (Path(f"{path}{ending}") for ending in _LOGS)
    return any(log.is_file() and log.stat().st_size for log in logs)


def _dumped(
    place: Location, name: PurePath, options: ReadOptions, scratch: Path, preview: bool
) -> _Part:
    from ea_dgl.formats.databases.dump import ENDING
    from ea_dgl.formats.databases.tables import dump

    path = Path(mkdtemp(dir=scratch), name.stem + ENDING)
    dump(place, options.only, preview).write(path)
    return _Part(path, name, str(place))
