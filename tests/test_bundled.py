"""Every bundled model is decided as its file expects, and what is written about it can be read by a newcomer."""

import pytest
from report.reading import reading_faults

from workbench import check, derive, load
from workbench.language.loading import BUNDLED, BUNDLED_JOINTS, model_files


@pytest.fixture(scope="module", params=[*model_files(BUNDLED), *model_files(BUNDLED_JOINTS)], ids=lambda p: p.stem)
def checked(request):
    model = load(request.param)
    return model, check(model)


def test_every_claim_is_decided_as_the_file_expects(checked):
    _, report = checked
    assert report.exit_status == 0, {o.id: o.verdict for o in report if o.verdict != "proved"}


def test_its_reports_have_no_unexplained_symbol_source_code_internal_name_or_circle(checked):
    model, report = checked
    assert reading_faults(report, derive(model)) == []
