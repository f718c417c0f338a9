"""Which files a job reads: its own, or those of a benchmark folder."""

from dataclasses import dataclass
from pathlib import Path

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.formats.graph_files import BenchmarkFiles, GraphFiles
from ea_dgl.formats.link_files import BenchmarkLinks, LinkFiles
from ea_dgl.pipeline.job import Job


@dataclass(frozen=True)
class Sources:
    graphs: dict[Side, GraphFiles]
    links: LinkFiles


def find_sources(job: Job) -> Sources:
    attributes = {"left": job.left_attributes, "right": job.right_attributes}
    types = tuple(sorted(set(job.types)))
    benchmark = None
    if job.right is None:
        folder = _Folder.at(job.left)
        graphs = {side: folder.graph(side, attributes[side], types) for side in SIDES}
        benchmark = folder.links(job.fold or 1)
    elif job.fold is not None:
        raise InputError("--fold picks a split of a benchmark folder, but two graphs were given.")
    else:
        graphs = {
            side: GraphFiles(triples=path, attributes=attributes[side], types=types)
            for side, path in zip(SIDES, (job.left, job.right), strict=True)
        }
    links = LinkFiles(seeds=job.seeds, gold=job.gold, answers=job.answers, benchmark=benchmark)
    return Sources(graphs, links)


@dataclass(frozen=True)
class _Folder:
    """A benchmark in the ids layout or in OpenEA's."""

    path: Path

    @classmethod
    def at(cls, path: Path) -> "_Folder":
        if not path.exists():
            raise InputError("No such file or directory.", path)
        if not path.is_dir():
            raise InputError("Give two graph files, or one benchmark folder.")
        return cls(path)

    def find(self, *names: str) -> Path | None:
        paths = (self.path / f"{name}{ending}" for name in names for ending in ("", ".gz"))
        return next((path for path in paths if path.exists()), None)

    def require(self, *names: str) -> Path:
        if path := self.find(*names):
            return path
        raise InputError(f"not a benchmark folder: it has no {' or '.join(names)}.", self.path)

    def graph(self, side: Side, attributes: Path | None, types: tuple[str, ...]) -> GraphFiles:
        number = SIDES.index(side) + 1
        triples = self.require(f"triples_{number}", f"rel_triples_{number}")
        extras = BenchmarkFiles(
            attributes=None if attributes else self.find(f"attr_triples_{number}"),
            entity_iris=self.find(f"ent_ids_{number}"),
            relation_iris=self.find(f"rel_ids_{number}"),
            entity_names=self.find(f"ent_names_{number}"),
            attribute_lists=self.find(f"training_attrs_{number}"),
        )
        return GraphFiles(triples=triples, attributes=attributes, benchmark=extras, types=types)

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
