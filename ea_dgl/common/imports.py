"""What a source file imports, found without running it."""

import ast

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def imports_in(source: str | bytes, package: str = "") -> set[str]:
    """Full dotted names. `from a import b` gives both `a` and `a.b`, as `b` may be a module.

    Relative imports start from `package`. A file that does not parse imports nothing.
    """
    try:
        statements: list[ast.AST] = [ast.parse(source)]
    except (SyntaxError, ValueError):
        return set()
    found = set()
    # No expression holds an import, and skipping them is several times quicker than `ast.walk`.
    while statements:
        statement = statements.pop()
        if isinstance(statement, ast.Import):
            found |= {alias.name for alias in statement.names}
        elif isinstance(statement, ast.ImportFrom):
            start = package.rsplit(".", statement.level - 1)[0] if statement.level else None
            module = ".".join(filter(None, [start, statement.module]))
            found |= {module, *(f"{module}.{alias.name}" for alias in statement.names)}
        else:
            statements += [inner for block in _BLOCKS for inner in getattr(statement, block, [])]
    return found
