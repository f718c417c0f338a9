"""An executor whose work is done by a Dask cluster, with Dask's own scheduling and retries."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from distributed import KilledWorker, worker_client

from ea_dgl.common.cluster import Cluster, Sharing, current_cluster, sharing
from ea_dgl.common.code_version import code_version
from ea_dgl.common.errors import InputError
from ea_dgl.common.parcel import Parcel, drive
from ea_dgl.common.private_folder import keep_private_folder_in


class _Setting(NamedTuple):
    """What a worker must know to carry out a task."""

    cache: Path
    folder: Path
    modules: tuple[str, ...]
    version: str
    prepare: Callable[[], object] | None


class DaskExecutor(ThreadPoolExecutor):
    """Its own threads only wait for results."""

    def __init__(self, shared: Sharing, prepare: Callable[[], object] | None) -> None:
        super().__init__()
        self._client, self._folder = shared.cluster.client, shared.folder
        if shared.cluster is current_cluster():
            drive(shared.folder)
        version = _version(shared.modules, shared.folder)
        self._setting = _Setting(
            shared.cluster.cache, shared.folder, shared.modules, version, prepare
        )
        self._pending: set[Any] = set()

    def submit[Value](
        self, fn: Callable[..., Value], /, *args: Any, **kwargs: Any
    ) -> Future[Value]:
        """For a large piece of work. The result's arrays are memory maps."""
        call = Parcel.of(partial(fn, *args, **kwargs), self._folder)
        task = self._client.submit(partial(_carry_out, self._setting, call), key=_key(fn))
        self._pending.add(task)
        return super().submit(self._result, task, call)

    def map[Value](
        self,
        fn: Callable[..., Value],
        *iterables: Iterable[Any],
        timeout: float | None = None,
        chunksize: int = 1,
        buffersize: int | None = None,
    ) -> Iterator[Value]:
        """For many chunks. Each worker gets the function once."""
        function = Parcel.of(fn, self._folder)
        chunks = [Parcel.of(chunk, None) for chunk in zip(*iterables, strict=True)]
        # As a task and not as scattered data, which would be lost with its worker.
        sent = self._client.submit(Parcel, function.pickled, pure=False)
        work = partial(_carry_out, self._setting)
        tasks = self._client.map(work, [sent] * len(chunks), chunks, key=_key(fn), pure=False)
        self._pending.update(tasks)
        return (self._result(tasks.pop(0), function) for _ in chunks)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Only an error or Ctrl-C leaves tasks, and nobody wants their results."""
        if self._pending:
            self._client.cancel(list(self._pending))
        super().shutdown(wait, cancel_futures=cancel_futures)

    def __reduce__(self) -> tuple[object, ...]:
        """A method that is sent brings its object along, which may hold this executor."""
        return ThreadPoolExecutor, (1,)

    def _result(self, task: Any, _sent: Parcel) -> Any:
        """The files of what was `_sent` stay until then."""
        try:
            return task.result().value
        except KilledWorker:
            raise InputError(
                "Several Dask workers died on the same task, most likely for lack of memory. "
                "Give them more, and start them with --memory-limit 0."
            ) from None
        finally:
            self._pending.discard(task)


def _key(function: object) -> str:
    """Dask's dashboard groups tasks by the first part."""
    name = getattr(getattr(function, "func", function), "__name__", "call")
    return f"{name.strip('_<>')}-{uuid4().hex}"


@cache
def _version(modules: tuple[str, ...], _folder: Path) -> str:
    """Worked out once for each build."""
    return code_version(*modules)


def _carry_out(setting: _Setting, function: Parcel, chunk: Parcel | None = None) -> Parcel:
    if not setting.folder.is_dir():
        raise InputError(
            "a Dask worker does not see this cache folder. All must share it, under the same path.",
            setting.cache,
        )
    if _version(setting.modules, setting.folder) != setting.version:
        raise InputError(
            "A Dask worker has another version of ea-dgl. Install the same, and restart it."
        )
    keep_private_folder_in(setting.cache)
    if setting.prepare:
        setting.prepare()
    # A task may spread work too. It then leaves its thread to other tasks while it waits.
    with (
        closing(Cluster(worker_client, setting.cache)) as cluster,
        sharing(cluster, setting.folder, setting.modules),
    ):
        result = function.value(*(chunk.value if chunk else ()))
    return Parcel.of(result, None if chunk else setting.folder)
