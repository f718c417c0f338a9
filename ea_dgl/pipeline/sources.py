"""Which files a job reads: its own, or those of a benchmark folder."""

from dataclasses import dataclass
from pathlib import Path

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.formats.graph_files import BenchmarkFiles, GraphFiles
from ea_dgl.formats.input_files import InputFile, InputFiles, ReadOptions
from ea_dgl.formats.link_files import BenchmarkLinks, LinkFiles
from ea_dgl.pipeline.base_job import BaseJob
from ea_dgl.pipeline.fetch import input_files
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.naming import input_name
from ea_dgl.pipeline.places import Given, places, real_places


@dataclass(frozen=True)
class Sources:
    graphs: dict[Side, GraphFiles]
    links: LinkFiles
    files: dict[str, InputFiles]
    """By option, but for a benchmark folder."""


def find_sources(job: Job, scratch: Path | None = None) -> Sources:
    """URLs are fetched into `scratch`. Without it, the job is only checked."""
    is_benchmark = job.right is None
    if not is_benchmark and job.fold is not None:
        raise InputError("--fold picks a split of a benchmark folder, but two graphs were given.")
    _check_options(job)
    folder = _Folder.at(job.left) if is_benchmark else None
    files = find_files(job, scratch, but="left" if folder else None)
    types = tuple(sorted(set(job.types)))
    graphs = {
        side: folder.graph(side, attributes, types)
        if folder
        else GraphFiles(triples=files[side], attributes=attributes, types=types)
        for side in SIDES
        for attributes in [files.get(f"{side}_attributes", ())]
    }
    links = {option: files.get(option, ()) for option in ("seeds", "gold", "answers")}
    benchmark = folder.links(job.fold or 1) if folder else None
    return Sources(graphs, LinkFiles(**links, benchmark=benchmark), files)


def find_files(
    job: BaseJob, scratch: Path | None = None, but: str | None = None
) -> dict[str, InputFiles]:
    """By role."""
    return {
        role: input_files(role, places(given), job.read_options(role), scratch)
        for role, given in job.inputs().items()
        if role != but
    }


def _check_options(job: Job) -> None:
    for option, options in job.read:
        if options != ReadOptions() and (
            job.right is None if option in SIDES else not getattr(job, option)
        ):
            raise InputError(f"--read has options for `{option}`, but no such file was given.")

    def source(side: Side) -> object:
        given = (getattr(job, option) for option in (side, f"{side}_attributes"))
        return list(map(real_places, given)), getattr(job.read, side)

    if source("left") == source("right"):
        raise InputError(
            f"Both sides are {input_name(job.left)}, so each record would be linked to itself. "
            "To find the duplicates within one source, give it once to `ea-dgl resolve`. "
            "If it holds two sources, pick one for each side with "
            "--read left.sheet=NAME or --read left.only=TABLE."
        )


@dataclass(frozen=True)
class _Folder:
    """A benchmark in the ids layout or in OpenEA's."""

    path: Path

    @classmethod
    def at(cls, path: Given) -> "_Folder":
        if isinstance(path, Path) and not path.exists():
            raise InputError("No such file or directory.", path)
        if not (isinstance(path, Path) and path.is_dir()):
            raise InputError("Give two graph files, or one benchmark folder.")
        return cls(path)

    def find(self, *names: str) -> Path | None:
        paths = (self.path / f"{name}{ending}" for name in names for ending in ("", ".gz"))
        return next((path for path in paths if path.exists()), None)

    def require(self, *names: str) -> Path:
        if path := self.find(*names):
            return path
        raise InputError(f"not a benchmark folder: it has no {' or '.join(names)}.", self.path)

    def graph(self, side: Side, attributes: InputFiles, types: tuple[str, ...]) -> GraphFiles:
        number = SIDES.index(side) + 1
        triples = self.require(f"triples_{number}", f"rel_triples_{number}")
        extras = BenchmarkFiles(
            attributes=None if attributes else self.find(f"attr_triples_{number}"),
            entity_iris=self.find(f"ent_ids_{number}"),
            relation_iris=self.find(f"rel_ids_{number}"),
            entity_names=self.find(f"ent_names_{number}"),
            attribute_lists=self.find(f"training_attrs_{number}"),
        )
        own = (InputFile(path=triples, role=side),)
        return GraphFiles(triples=own, attributes=attributes, benchmark=extras, types=types)

    def links(self, fold: int) -> BenchmarkLinks:
        folds = sorted(path.name for path in self.path.glob("721_5fold/[0-9]*"))
        if not folds:
            every = self.require("ref_ent_ids", "ent_links")
            return BenchmarkLinks(test=every, training=self.find("sup_ent_ids"), fold=fold)
        if str(fold) not in folds:
            raise InputError(f"there is no fold {fold}, only {', '.join(folds)}.", self.path)
        return BenchmarkLinks(
            test=self.require(f"721_5fold/{fold}/test_links"),
            training=self.require(f"721_5fold/{fold}/train_links"),
            validation=self.find(f"721_5fold/{fold}/valid_links"),
            fold=fold,
            has_folds=True,
        )
