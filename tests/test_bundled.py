import pytest

from workbench import check
from workbench.language.loading import BUNDLED, model_files


@pytest.mark.parametrize("path", model_files(BUNDLED), ids=lambda path: path.stem)
def test_every_claim_is_decided_as_the_file_expects(path):
    report = check(path)
    assert report.exit_status == 0, {o.id: o.verdict for o in report if o.verdict != "proved"}
