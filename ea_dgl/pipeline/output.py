"""Which files of a finished run go into the output folder."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.kept import KEPT_NAMES, drop_other_artifacts, keep_artifacts
from ea_dgl.pipeline.record import RECORD_FILE, BaseRecord, ResolveRecord, read_record
from ea_dgl.results.publish.folder import OutputFolder

ALL_LINKS = "all_links.csv"
CLUSTERS = "clusters.csv"

_PUBLISHED = {
    "model": ["exports/*"],
    "alignment": ["all_links.*", "matches.*", "candidates.*", "review.csv"],
    "clusters": ["clusters.*", "retired_ids.*"],
    "review": ["*"],
    "records": ["*"],
    "metrics": ["metrics.json"],
    "report": ["*"],
}


def check_output_folder(out: Path) -> None:
    """Refuse before training what would fail after it."""
    nearest = next(path for path in (out, *out.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError("not a folder, so the output cannot go there.", nearest)
    if not os.access(nearest, os.W_OK):
        raise InputError("no permission to write the output here.", nearest)


@dataclass(frozen=True)
class Output[OwnRecord: BaseRecord]:
    """A run's files, by their names in the output folder, and the record that lists them."""

    record: OwnRecord
    paths: Mapping[str, Path]
    artifacts: Mapping[str, Artifact]

    @classmethod
    def of(cls, record: OwnRecord, artifacts: Mapping[str, Artifact]) -> Self:
        paths, digests = {}, {}
        for name in _PUBLISHED.keys() & artifacts.keys():
            for file, digest in artifacts[name].manifest.files.items():
                if any(Path(file).match(pattern) for pattern in _PUBLISHED[name]):
                    paths[Path(file).name] = artifacts[name].folder / file
                    digests[Path(file).name] = digest
        return cls(
            record.model_copy(update={"files": dict(sorted(digests.items()))}), paths, artifacts
        )

    @classmethod
    def stored(cls, record: OwnRecord) -> Self:
        """The result in the folder that `record` was read from, as its run wrote it.

        A file that was edited or deleted comes from its artifact, if that is still there.
        """
        artifacts = {}
        is_all_kept = isinstance(record, ResolveRecord)
        for name in record.summaries if is_all_kept else {*KEPT_NAMES, *_PUBLISHED}:
            with suppress(InputError):
                artifacts[name] = record.artifact(name)
        paths = {**cls.of(record, artifacts).paths, **record.intact_files()}
        files = {name: digest for name, digest in record.files.items() if name in paths}
        return cls(record.model_copy(update={"files": files}), paths, artifacts)

    def contents(self) -> dict[str, Path | bytes]:
        return {**self.paths, RECORD_FILE: self.record.model_dump_json(indent=1).encode()}

    def publish(self, folder: OutputFolder) -> None:
        earlier: dict[str, str | None] = {}
        with suppress(InputError):
            earlier = {**read_record(folder.path).files, RECORD_FILE: None}
        keep_artifacts(folder.path, self.artifacts)
        folder.replace(self.contents(), earlier, inputs=self.record.job.paths())
        drop_other_artifacts(folder.path, self.artifacts)
        self.record.kept, self.record.folder = folder.kept, folder.path.absolute()
