"""Makes the answers given for an output folder bind all its later runs."""

from contextlib import suppress
from pathlib import Path

from ea_dgl.cache.artifact import Artifact
from ea_dgl.cache.recipe import Recipe
from ea_dgl.common.digests import digest_file
from ea_dgl.common.errors import InputError
from ea_dgl.formats.input_files import InputFile, InputFiles
from ea_dgl.pipeline.maker import Maker, Outcome
from ea_dgl.pipeline.record import BaseRecord, RunRecord
from ea_dgl.results.publish.folder import OutputFolder

SAVED_ANSWERS = RunRecord.saved_answers
REVIEW_FILE = "review.csv"


def bind_answers(
    out: Path | None,
    kind: type[BaseRecord],
    given: InputFiles,
    function: str,
    arguments: dict[str, object],
    maker: Maker,
) -> Outcome | None:
    """Save the new answers in `out`, at once, so that a run that fails later loses none.

    `function` joins them with the saved ones. Gives its artifact, or None if there are none.
    """
    if out is None:
        return None
    saved = out / kind.saved_answers
    if not (given or saved.exists() or (out / REVIEW_FILE).exists()):
        return None
    with OutputFolder(out) as folder:
        given, review = _new_answers(out, kind, given)
        if not (given or saved.exists()):
            return None
        files = {"saved": saved if saved.exists() else None, "given": given, "review": review}
        artifact, cached = maker.obtain(Recipe("split", function, arguments | files))
        joined = artifact.manifest.files.get("all.csv")
        if joined is None:
            saved.unlink(missing_ok=True)
        elif not saved.exists() or digest_file(saved) != joined:
            folder.put(Path(saved.name), (artifact.folder / "all.csv").read_bytes())
    return artifact, cached


def usable_answers(artifact: Artifact) -> InputFiles:
    return (InputFile(path=artifact.folder / "usable.csv"),) if artifact.summary["answers"] else ()


def has_unsaved_answers(record: BaseRecord) -> bool:
    """An earlier release kept a run's answers only in its review file."""
    return record.job.answers is not None and "answers" not in record.summaries


def _new_answers(
    out: Path, kind: type[BaseRecord], given: InputFiles
) -> tuple[InputFiles, tuple[Path, Path] | None]:
    """The files with new answers and, if one is the review file, that as published and as it is."""
    path = out / REVIEW_FILE
    if not path.is_file() or (given and path.resolve() not in {f.path.resolve() for f in given}):
        return given, None
    review = given or (InputFile(path=path),)
    with suppress(InputError):
        last = kind.read(out)
        if has_unsaved_answers(last):
            return review, None
        if given or not last.intact_files([REVIEW_FILE]):
            # Answers typed into the review file count, even if the run does not name it.
            given = review
            return review, (last.artifact(kind.review_artifact).folder / REVIEW_FILE, path)
    return given, None
