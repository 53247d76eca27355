"""Certificates of format version 1, as the first release wrote them. The sound ones replay, and the forged do not."""

import json
import lzma
from functools import cache
from pathlib import Path

import pytest
from verdicts import stored

from workbench.cli.main import main
from workbench.kernel.certificates import CertificateError, replay
from workbench.report.stating import statement_lines

RELEASED = Path(__file__).parent / "released"
SLICES = 8


@cache
def corpus():
    """Each certificate of the bundled models and the tests' models, with its name."""
    return [json.loads(line) for line in lzma.decompress((RELEASED / "version_1.jsonl.xz").read_bytes()).splitlines()]


@pytest.mark.slow
@pytest.mark.parametrize("part", range(SLICES))
def test_every_released_certificate_replays_and_can_be_printed(part):
    assert len(corpus()) == 1174
    for number, (name, certificate) in enumerate(corpus()[part::SLICES]):
        theorem = replay(certificate)
        assert (theorem.verdict, theorem.spec.digest) == (certificate["verdict"], certificate["hash"]), name
        assert len(list(statement_lines(theorem.statement, theorem.finding))) > 2, name
        if number % 8 == 0:
            assert replay(stored(theorem)).statement == theorem.statement, name


@pytest.mark.parametrize(("name", "cause"), [("hull", "not shown at all the sizes"), ("improper", "finite")])
def test_a_forged_one_is_refused(name, cause):
    with pytest.raises(CertificateError, match=cause):
        replay(json.loads((RELEASED / f"{name}.json").read_text()))


def test_replay_prints_the_values_that_a_pullback_is_about(capsys):
    assert main(["replay", str(RELEASED / "statement.json")]) == 0
    printed = capsys.readouterr().out
    assert "x[i] is square-summable" in printed and "v = 1/i**2" in printed
