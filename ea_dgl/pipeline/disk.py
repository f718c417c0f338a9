"""A full disk, as one kind of error."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ea_dgl.common.errors import InputError

FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
LASTING = (*FULL, errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST)
"""The faults that only the user can mend."""


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Polars, safetensors and DGL each report a full disk in an error of their own."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if (number := _error_number(error)) in FULL:
            raise OSError(number, os.strerror(number), str(folder)) from error
        raise


def _error_number(error: Exception) -> int:
    if isinstance(error, OSError) and error.errno:
        return error.errno
    if "FileStream.Write incomplete" in str(error):
        return errno.ENOSPC
    found = re.search(r"\(os error (\d+)\)", str(error))
    return int(found[1]) if found else 0
