"""Reads a document as a newcomer would, from the top, and lists what could not be understood when it was met."""

import html
import re
from unittest.mock import patch

from workbench.report import document as d
from workbench.report.formulas.nodes import children, tag
from workbench.report.terminal import derivation_text, report_text
from workbench.report.writers.html import Html
from workbench.report.writers.latex import latex

SOURCE_CODE = {
    "a power": r"\*\*",
    "a product": r"[\w)\]]\*[\w(]",
    "a backtick": "`",
    "a function of SymPy": r"\b(Sum|Product|Piecewise|KroneckerDelta|sqrt|rf|ff|dot|sum|prod|gamma|binomial_?)\(",
    "an arrow": "->",
    "infinity": r"\boo\b",
    "a Greek name": r"\b(lam|theta|Sigma|sigma|Psi|mu|tau|kappa)\b",
    "a name with an underscore": r"\b[a-z]_[0-9a-z]\b",
}
SUBSCRIPT = {"a subscript": r"\w\[[^\]]*\]"}  # the terminal has no other way to lower some letters
INTERNAL = (
    r"\b(certificate|layout|pullback|obligation|untouched|lemma name|Spec|None|Dummy|datasum|Partitions|Subsets|"
    r"Prefixes|SetPartitions|Rankings|Trees|the stated values|weighted sum|two sides agree|argument is this)\b"
)
CLAIM_ID = (
    r"\b(family|likelihood|prior|update|limit|pullback|statistic|posterior|censored|claim|conditional|collapsed|"
    r"together)\.\w+"
)
SPECIAL = {"hyp1f1", "hyp2f1", "rf", "ff", "indicator"}  # nodes that stand for a sign which needs words


def text_faults(text, terminal=False):
    text = re.sub(CLAIM_ID, "", text)
    patterns = SOURCE_CODE | ({} if terminal else SUBSCRIPT) | {"an internal name": INTERNAL}
    found = ((what, match) for what, pattern in patterns.items() for match in re.finditer(pattern, text))
    return [f"{what}: {text[max(match.start() - 30, 0) : match.end() + 20]!r}" for what, match in found]


def words_of_html(source):
    """What is left when formulas, scripts, pictures and the small names of files and claims are taken out."""
    body = source.partition("<body>")[2]
    body = re.sub(r'<(math|pre)\b.*?</\1>|<(\w+) class="id".*?</\2>', " ", body, flags=re.S)
    return html.unescape(re.sub(r"<[^>]*>", " ", body))


def words_of_latex(source):
    """The same for LaTeX."""
    environments = r"\\begin\{(multline\*|tikzcd|tikzpicture)\}.*?\\end\{\1\}"
    body = re.sub(
        rf"{environments}|\\\[.*?\\\]|(?<!\\)\$.*?(?<!\\)\$|\\(texttt|ensuremath)\{{.*?\}}", " ", source, flags=re.S
    )
    body = re.sub(
        r"\\(begin|end|documentclass|usepackage|newtheorem)(\[.*?\])?\{.*?\}(\[\w+\])?|\\item\[--\]", " ", body
    )
    return body.replace("``", "“").replace(r"\_", "_").replace("{[}", " [")


def _stem(shown):
    """The symbol that a formula such as a'[i] or Z(theta) is about, if it is that simple."""
    match shown:
        case ("name", _):
            return shown
        case ("mark", ("name", _), "-"):
            return shown
        case ("sub" | "sup" | "mark" | "whole" | "call" | "bound" | "indicator", base, *_):
            return _stem(base)


def symbols(shown, bound=frozenset()):
    """Those that are free in a formula: letters, barred letters, primes and special signs."""
    match shown:
        case ("name", _):
            return {shown} - bound
        case ("mark", base, "-") if tag(base) == "name":
            return {shown}
        case ("mark", base, mark):
            return {("mark", mark)} | symbols(base, bound)
        case ("glyph", "Gamma") | ("word", "B" | "Id" | "tr"):
            return {shown}
        case ("big", _, variable, *_):
            running = [part for part in _walk(variable) if tag(part) == "name"]
            bound = bound | set(running if tag(variable) == "rel" and variable[2] == "<" else running[:1])
        case ("whole", ("sub", ("list", _, _, entries), *places)):  # a vector or matrix, by its entries
            return symbols(entries, bound | set(places))
    own = {(tag(shown),)} if tag(shown) in SPECIAL else set()
    return own.union(*(symbols(part, bound) for part in children(shown)))


def _walk(shown):
    yield shown
    for part in children(shown):
        yield from _walk(part)


def _introduced_by(shown, in_sentence):
    """The left side of a definition, and a symbol that a sentence speaks of by itself."""
    match shown:
        case ("rel", left, "=" | "in" | "~", *right):
            own = {_stem(left)} | ({_stem(part) for part in children(left)} if tag(left) == "list" else set())
            if (
                in_sentence and tag(left) != "list" and right[0:1] and tag(right[0]) != "num"
            ):  # as in "substitute x = e**u"
                own |= (
                    {part for part in _walk(right[0]) if tag(part) == "name"} if in_sentence == "Substitute" else set()
                )
            return own
        case ("list", _, _, *items) | ("phrase", *items):
            return set().union(*(_introduced_by(item, in_sentence) for item in items))
        case ("glyph", "hyp1f1" | "hyp2f1" as sign):
            return {(sign,)}
    if not in_sentence:
        return set()
    return {shown, _stem(shown), *[(tag(shown),)] * (tag(shown) in SPECIAL)}


class Reader:
    """A symbol must be introduced before it is used, or else before the passage that uses it has ended."""

    def __init__(self, known=()):
        self.known, self.waiting, self.faults = set(known), {}, []
        self.claims, self.inside = [], None

    def read(self, blocks):
        for block in blocks:
            self._block(block)
        self.faults += [f"{symbol} is not explained {where}" for symbol, where in self.waiting.items()]
        self.known.update(self.waiting)
        self.waiting = {}
        return self

    def _apart(self, blocks):
        """What a fold or a proof introduces is not known after it."""
        before, waiting = set(self.known), self.waiting
        self.known, self.waiting = self.known | set(waiting), {}
        self.read(blocks)
        self.known, self.waiting = before, waiting

    def _formula(self, shown, in_sentence):
        self._learn(_introduced_by(shown, in_sentence))
        self.waiting |= dict.fromkeys(symbols(shown) - self.known, f"in {self.inside}")

    def _learn(self, introduced):
        self.known |= introduced
        self.waiting = {symbol: where for symbol, where in self.waiting.items() if symbol not in introduced}

    def _paragraph(self, parts):
        words = "".join(part for part in parts if isinstance(part, str))
        self._learn({("mark", mark) for mark, name in (("'", "prime"), ("*", "star")) if name in words})
        for part in parts:
            if isinstance(part, tuple):
                self._formula(part, "Substitute" if "Substitute" in words else bool(words.strip()) or "cell")
            elif isinstance(part, d.Reference) and self.inside in self.claims and part.claim not in self.claims[:-1]:
                self.faults.append(f"{self.inside} rests on {part.claim}, which does not come before it")

    def _block(self, block):
        match block:
            case d.Paragraph(parts) | d.Picture(d.Paragraph(parts)):
                self._paragraph(parts)
            case d.Formula(term):
                self._formula(term, False)
            case d.Table(_, rows):
                for cell in (cell for row in rows for cell in row):
                    self._paragraph(cell.parts)
            case d.Items(items):
                for item in items:
                    self.read(item)
            case d.Fold(summary, inner):
                self._paragraph(summary.parts)
                self._apart(inner)
            case d.Section(title, inner):
                self.read([])
                self.inside = title
                self.read(inner)
            case d.Claim(claim, _, _, statement, argument):
                outside, self.inside = self.inside, claim
                self.claims.append(claim)
                self.read(statement)
                self.read(argument)
                self.inside = outside


def document_faults(document):
    return Reader().read(document.blocks).faults


def reading_faults(example):
    """Of a model's page, its LaTeX and its text for a terminal. Pictures are not drawn, but their captions are read."""
    report, derivation, document = example.report, example.derivation, example.document
    with patch.object(Html, "_figure", lambda writer, picture: writer.inline(picture.caption.parts)):
        page = f"<body>{Html({}).blocks(document.blocks)}"
    printed = (text.partition("\n")[2] for text in (report_text(report), derivation_text(derivation)))
    return [
        *document_faults(document),
        *text_faults(f"{document.title} {words_of_html(page)} {words_of_latex(latex(document))}"),
        *text_faults("\n".join(printed), terminal=True),
    ]
