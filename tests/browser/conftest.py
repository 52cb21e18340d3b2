import shutil

import pytest

from tests.browser.firefox import Firefox
from tests.browser.page import LAPTOP
from tests.browser.runs import report_of, simulate
from tests.cli.live import Engine


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    if not shutil.which("chromedriver"):
        pytest.skip("chromium-driver is not installed")
    pytest.importorskip("selenium")
    from tests.browser.chromium import Chromium
    started = Chromium(tmp_path_factory.mktemp("downloads"))
    yield started
    started.quit()


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    if not shutil.which("firefox-esr"):
        pytest.skip("firefox-esr is not installed")
    started = Firefox(tmp_path_factory.mktemp("downloads"), tmp_path_factory.mktemp("profile"))
    yield started
    started.quit()


@pytest.fixture
def page(chromium):
    """Fails the test if a script throws, a drawing is malformed, or the content policy blocks something."""
    yield chromium
    chromium.go("about:blank")
    chromium.resize(*LAPTOP)
    assert [error for error in chromium.errors() if "Failed to load resource" not in error] == []


@pytest.fixture(params=["page", pytest.param("firefox", marks=pytest.mark.long)])
def any_browser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def engine(tmp_path):
    with Engine(tmp_path, "--out", "out") as started:
        yield started


@pytest.fixture(scope="session")
def signalling(tmp_path_factory):
    """The report of a signalling experiment with 14 species."""
    folder = tmp_path_factory.mktemp("signalling")
    return report_of(simulate(folder, "--cell", "signalling", "--species", 14, "--points", 12))
