"""What the commands say on standard error, and how they write to a terminal that lacks some signs."""

import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

BAD_USAGE = 2  # the exit status after a complaint
_IN_ASCII = dict(zip("−·×≈∼′“”’…𝟏ℝℤ", "-**~~'\"\"'.1RZ", strict=True)) | {
    "∑": "sum", "∏": "prod", "∫": "integral", "√": "sqrt", "∞": "oo", "∈": "in", "∝": "proportional to", "≠": "!=",
    "≤": "<=", "≥": ">=", "↦": "->", "…": "...", "\N{COMBINING MACRON}": "bar",
}  # fmt: skip


def complain(problem: Exception | str) -> None:
    if isinstance(problem, OSError) and problem.filename:
        problem = f"{problem.filename}: {problem.strerror}"
    print(f"workbench: {problem}", file=sys.stderr)


@contextmanager
def progress(line: str) -> Iterator[None]:
    """On a terminal, the line stands while the block runs."""
    shown = bool(line) and sys.stderr.isatty()
    print(line * shown, end="", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        print("\r\033[K" * shown, end="", file=sys.stderr, flush=True)


def spelled(error: UnicodeError) -> tuple[str, int]:
    """The handler of encoding errors that writes θᵢ⁻¹ as theta_i^-1."""
    assert isinstance(error, UnicodeEncodeError)
    written, script = "", ""
    for sign in error.object[error.start : error.end]:
        mark = {"<sub>": "_", "<super>": "^"}.get(unicodedata.decomposition(sign).partition(" ")[0], "")
        written += mark * (mark != script) + _in_ascii(unicodedata.normalize("NFKC", sign) if mark else sign)
        script = mark
    return written, error.end


def _in_ascii(sign: str) -> str:
    match unicodedata.name(sign[0], "").replace("LAMDA", "LAMBDA").split():
        case ["GREEK", case, "LETTER", name]:
            return name.lower() if case == "SMALL" else name.title()
    return _IN_ASCII.get(sign) or sign.encode("ascii", "backslashreplace").decode()
