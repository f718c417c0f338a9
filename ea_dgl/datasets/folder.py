"""A data set's folder appears whole or not at all, and never in place of other files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.output import check_output_folder


def check_unused(out: Path) -> None:
    check_output_folder(out.absolute())
    if out.exists() and any(out.iterdir()):
        raise InputError("the folder is not empty. Remove it, or choose another with --out.", out)


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".ea-dgl-", dir=out.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        yield draft
        check_unused(out)
        draft.replace(out)
