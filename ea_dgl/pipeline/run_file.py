"""Reads a run file: a job's options as YAML."""

from pathlib import Path
from typing import Any

import yaml

from ea_dgl.common.errors import InputError


class _RunFileLoader(yaml.SafeLoader):
    """YAML's readers keep only the last of a repeated key, which would drop a file in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key for key, _ in node.value]
        for at, key in enumerate(keys):
            if key.value in (earlier.value for earlier in keys[:at]):
                problem = f"`{key.value}` is given twice; write several files as [one, other]"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_run_file(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), _RunFileLoader)
    except OSError as error:
        raise InputError(f"{error.strerror}.", path) from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise InputError(f"not valid YAML ({problem}).", path, mark and mark.line + 1) from None
    if not isinstance(content, dict):
        raise InputError("expected lines of `option: value`.", path)
    return {
        str(name).replace("-", "_"): value for name, value in content.items() if value is not None
    }
