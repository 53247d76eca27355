"""Every symbol is explained where a reader first meets it: a note follows the block in which it first occurs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from workbench.report import document as d
from workbench.report.formulas.nodes import Display, children, listed, name, tag, word
from workbench.report.formulas.notation import Notation
from workbench.report.formulas.system_nodes import NOTES
from workbench.report.technical_words import MEANINGS, meanings_in
from workbench.syntax import terms as t
from workbench.syntax.arrays import dimensions
from workbench.syntax.kinds import form_of, formula_of, system_of
from workbench.syntax.spec import Spec

Glossary = Mapping[Display, list[d.Inline]]  # for the key of each symbol, a clause that says what it is
_DOT: Display = ("glyph", "dot")
_GAMMA: Display = ("glyph", "Gamma")
_SIGNS: dict[Display, list[d.Inline]] = {
    **{word(function): [word(function), f" {words}"] for function, words in NOTES.items()},
    _GAMMA: [_GAMMA, " is the gamma function"],
    word("B"): [word("B"), " is the beta function"],
    word("ψ"): [word("ψ"), " is the digamma function"],
    word("Φ"): [word("Φ"), " is the standard normal distribution function"],
    word("Id"): [word("Id"), " is the identity matrix"],
    word("tr"): [word("tr"), " is the trace"],
    word("sgn"): [word("sgn"), " is the sign: −1, 0 or 1"],
    word("diag"): [word("diag"), " makes a diagonal matrix of a vector"],
    word("precision"): ["the precision is one over the variance"],
    ("erf",): [word("erf"), " is the error function: twice the chance that a normal variable of mean 0 and variance "
               "1/2 is below its argument, less 1"],
    ("floor",): [("floor", _DOT), " rounds down to a whole number"],
    ("lowergamma",): [word("lowergamma"), " is the gamma function's integral, stopped at the second argument"],
    ("stirling1",): [word("stirling1"), " counts the permutations of so many items with so many cycles"],
    ("stirling2",): [word("stirling2"), " counts the partitions of so many items into so many blocks"],
    word("ζ"): [word("ζ"), " is Hurwitz's zeta function"],
    word("U"): [word("U"), " is Tricomi's confluent hypergeometric function"],
    word("I"): [word("I"), " is the modified Bessel function of the first kind, with its order below"],
    word("K"): [word("K"), " is the modified Bessel function of the second kind, with its order below"],
    ("multigamma",): [_GAMMA, " with a subscript is the multivariate gamma function of that dimension"],
    ("expint",): [word("E"), " with a subscript is the exponential integral of that order"],
    ("hyp1f1",): [("glyph", "hyp1f1"), " is Kummer's confluent hypergeometric function"],
    ("hyp2f1",): [("glyph", "hyp2f1"), " is Gauss's hypergeometric function"],
    ("indicator",): [("indicator", _DOT), " is 1 where its condition holds and else 0"],
    ("rf",): [("rf", _DOT, _DOT), " is a product of factors that rise by 1, with their number below"],
    ("ff",): [("ff", _DOT, _DOT), " is a product of factors that fall by 1, with their number below"],
    ("mark", "'"): ["a prime marks a value after the update"],
    ("mark", "*"): ["a star marks a second value of a variable"],
}  # fmt: skip


def glossary(spec: Spec, variables: bool = True) -> Glossary:
    """The letters that reports choose, the special functions and, with `variables`, the model's own names."""
    if spec.is_joint:  # its appendix chooses its own letters, and explains them
        return _SIGNS
    show, system = Notation(spec), system_of(spec)
    index, things = show.indices[0], system.coordinates or "coordinates"
    order = system_of(spec).counts or "items"
    letters = {
        show.size: f" is the number of {things}",
        index: f" runs over the {things}",
        show.count: " is the number of observations",
        show.order: f" is the number of {order}",
        show.density: " stands for a density or a probability, as its arguments show",
    }
    letters |= {name(v.name): f" is {role_in_words(spec, v.name)}" for v in spec.variables if variables}
    entries: dict[Display, list[d.Inline]] = {letter: [letter, words] for letter, words in letters.items()}
    entries["sup",] = ["the superscript ", listed(show.observation, brackets="()"), " numbers the observations"]
    return entries | _SIGNS


def role_of_variable(spec: Spec, variable: str) -> str:
    if variable in dimensions(spec):
        return "size"
    drawn = {"family": "drawn", "likelihood": "observed", "prior": "parameter"}
    if any(argument and variable in t.names(argument) for _, argument in map(formula_of, spec.laws.values())):
        return (
            "argument of the transform"
            if any(form_of(law).transform for law in spec.laws.values())
            else "weight of an atom"
        )
    found = next((drawn.get(role, "drawn") for role, law in spec.laws.items() if variable in law.drawn), None)
    if found or "prior" not in spec.laws:
        return found or "parameter"
    return "known" if variable in spec.known else "hyperparameter"


def role_in_words(spec: Spec, variable: str) -> str:
    role = role_of_variable(spec, variable)
    return f"a {role}" if role.endswith(("parameter", "size")) else f"the {role}" if " " in role else role


def with_vocabulary(entries: Glossary) -> Glossary:
    """A glossary that has the technical words explained too."""
    return {**entries, **{_term(meaning): [meaning] for meaning in MEANINGS}}


def words_explained(blocks: Sequence[d.Block], known: set[Display]) -> list[d.Block]:
    """One note for the technical words of all these blocks, which then count as `known`."""
    texts = [_words(paragraph) for block in blocks for paragraph in _paragraphs(block)]
    keys = [_term(meaning) for meaning in meanings_in(" ".join(texts))]
    known.update(keys)
    return _note(keys, with_vocabulary({}))


def _term(meaning: str) -> Display:
    return ("term", meaning)


def explained(blocks: Sequence[d.Block], entries: Glossary, known: set[Display] | None = None) -> list[d.Block]:
    """The blocks, with notes. What is explained inside a fold stays unknown outside it, since it may stay shut."""
    known, result = set() if known is None else known, list[d.Block]()
    waiting: list[Display] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        result.append(_inside(block, entries, known))
        for paragraph in _paragraphs(block):
            known.update(_defined(paragraph))
        keys = [key for formula in _formulas(block) for key in _keys(formula)]
        keys += [_term(meaning) for paragraph in _paragraphs(block) for meaning in meanings_in(_words(paragraph))]
        waiting += [key for key in keys if key in entries and key not in known]
        if waiting and not _runs_on(block, following):
            result += _note([key for key in dict.fromkeys(waiting) if key not in known], entries)
            known.update(waiting)
            waiting = []
    return result


def _note(keys: list[Display], entries: Glossary) -> list[d.Block]:
    """One sentence for all the symbols, and one for each word."""
    clauses = [entries[key] for key in keys if tag(key) != "term"]
    sentences = [entries[key] for key in keys if tag(key) == "term"]
    if clauses:
        last = [", and "] * (len(clauses) > 1)
        sentences.insert(0, ["Here ", *d.joined(clauses[:-1], ", "), *last, *clauses[-1], "."])
    return [d.Paragraph(d.joined(sentences, " "))] if sentences else []


def _words(paragraph: d.Paragraph) -> str:
    texts = (part.words if isinstance(part, d.Reference) else part for part in paragraph.parts)
    return " ".join(text for text in texts if isinstance(text, str))


def _runs_on(block: d.Block, following: d.Block | None) -> bool:
    """Whether a note here would break into a sentence, or a group of formulas or tables."""
    match following:
        case d.Paragraph([str(first), *_]):
            return first[:1].islower()
    return isinstance(following, d.Formula | d.Table)


def _defined(paragraph: d.Paragraph) -> Iterator[Display]:
    """The letters that a sentence goes on to explain itself."""
    if "A prime marks" in _words(paragraph):
        yield ("mark", "'")
    for part, after in zip(paragraph.parts, paragraph.parts[1:], strict=False):
        if (
            isinstance(part, tuple)
            and isinstance(after, str)
            and after.startswith((" observations", " is the ", " runs over"))
        ):
            yield part


def _inside(block: d.Block, entries: Glossary, known: set[Display]) -> d.Block:
    match block:
        case d.Section(_, inner):
            return replace(block, blocks=explained(inner, entries, known))
        case d.Fold(_, inner):
            return replace(block, blocks=explained(inner, entries, set(known)))
        case d.Items(items):
            return replace(block, items=[explained(item, entries, known) for item in items])
        case d.Claim(statement=statement, argument=argument):
            stated = explained(statement, entries, known)
            return replace(block, statement=stated, argument=explained(argument, entries, known))
    return block


def _paragraphs(block: d.Block) -> list[d.Paragraph]:
    match block:
        case d.Paragraph():
            return [block]
        case d.Table(_, rows):
            return [cell for row in rows for cell in row]
    return []


def _formulas(block: d.Block) -> list[Display]:
    if isinstance(block, d.Formula):
        return [block.term]
    return [part for paragraph in _paragraphs(block) for part in paragraph.parts if isinstance(part, tuple)]


def _keys(formula: Display) -> Iterator[Display]:
    """The last term of a sum over all coordinates or observations needs no note: its running letter has one."""
    match formula:
        case ("big", _, variable, t.ONE, ("name", _), body):
            yield from (*_keys(variable), *_keys(body))
            return
        case ("mark", _, mark):
            yield ("mark", mark)
        case ("sub", ("glyph", "Gamma"), _):
            yield ("multigamma",)
        case ("sub", ("word", "E"), order):  # a bare E is a mean
            yield from (("expint",), *_keys(order))
            return
        case ("sup", _, ("name", _)):
            yield ("sup",)
        case ("name" | "word" | "glyph", _):
            yield formula
        case _ if tag(formula) != "sup":
            yield (tag(formula),)
    for part in children(formula):
        yield from _keys(part)
