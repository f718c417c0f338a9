"""Where an input lies: a path, or the URL of an object or a database.

A URL loses its secrets on entering a job, and gets them back only to open a connection. So nothing
that prints, logs or stores a job can leak them.
"""

import os
import re
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote

from ea_dgl.common.errors import InputError

type Location = Path | str
"""Text is a URL."""

OBJECT_SCHEMES = ("s3", "https", "http")
HIDDEN = "***"
_URL = re.compile(r"([A-Za-z][A-Za-z0-9+_]+)://")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SECRET_PARAMETER = r"[?&;][\w.\-]*(?i:pass|pwd|secret|token|key|sig|credential|auth)[\w.\-]*="
_SECRET = re.compile(
    # People leave @ and / in a password unescaped, so it runs to the last @ before any parameter.
    r"(?!(?i:https?|s3)://[^/@]*:\d+/|[\w+]+://[^/@]*:\d+/[^@]*\?)"
    r"(^[\w+]+://[^:/?#\[]*:)((?:(?!\?\w+=).)*)(?=@)"
    rf"|({_SECRET_PARAMETER})([^&]*)"
)
_whole_urls: dict[str, str] = {}


def location(given: str | os.PathLike[str]) -> Location:
    text = os.fspath(given).strip()
    if not _URL.match(text):
        return Path(given)
    if on_disk := re.fullmatch(r"(?i)(?:sqlite|duckdb)(?:\+\w+)?:///(.+)|file://(/.+)", text):
        return Path(on_disk[1] or unquote(on_disk[2]))
    password = (found := _SECRET.match(text)) and found[2]
    if password and scheme(text) in OBJECT_SCHEMES and re.search("@.*/", password):
        raise InputError("A URL could name either of two hosts. Write each other @ in it as %40.")
    shown = _SECRET.sub(lambda found: _hidden(*filter(None, found.groups())), text)
    if shown != text:
        _whole_urls[shown] = text
    return shown


def _hidden(before: str, secret: str = "") -> str:
    return before + (secret if not secret or _VARIABLE.fullmatch(secret) else HIDDEN)


def scheme(url: str) -> str:
    return url.partition("://")[0].lower()


def with_secrets(url: str) -> str:
    """The URL to connect to, with each `${NAME}` filled in from the environment."""

    def value(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            raise InputError(f"{url}: the environment has no variable {found[1]}.")
        return quote(os.environ[found[1]], safe="")

    def escaped(found: re.Match[str]) -> str:
        return found[1] + quote(unquote(found[2]), safe="${}") if found[1] else found[0]

    # Another process gave the password. The driver may find it in its own variables or files.
    whole = _whole_urls.get(url, url.replace(f":{HIDDEN}@", "@"))
    return _VARIABLE.sub(value, _SECRET.sub(escaped, whole))


def connection_fault(url: str, error: BaseException) -> InputError:
    """A library's complaint may quote the URL that it was given."""
    reason = str(error).strip().partition("\n")[0] or type(error).__name__
    for found in _SECRET.finditer(with_secrets(url)):
        if secret := found[2] or found[4]:
            plain = unquote(secret)
            for form in (secret, plain, quote(plain), quote_plus(plain), quote(plain, safe="")):
                reason = reason.replace(form, HIDDEN)
    # It may also have respelled the query.
    reason = re.sub(r"(://[^\s?'\"]*)\?[^\s'\"]*", r"\1", reason)
    return InputError(f"{url}: cannot be read ({reason[:300]}).")


def missing_driver(what: str, package: str, extra: str | None = None) -> InputError:
    target = f"'ea-dgl[{extra}]'" if extra else package
    return InputError(f"{what} needs the package {package}. Install it: pip install {target}")
