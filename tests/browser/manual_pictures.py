"""Takes the pictures of the manual's studies again: python3 -m tests.browser.manual_pictures"""
import base64
import tempfile
from pathlib import Path

from tests.browser.chromium import Chromium
from tests.documents import run_examples
from tests.measure import ROOT

#: By page and picture: the results' folder, the choices in the address, the menus to set, and the panel.
PICTURES: dict[str, dict[str, tuple[str, str, dict[str, str], str]]] = {
    "plate-study.md": {
        "plate-responses": ("plate-study/results", "tab=Responses", {}, ".responses"),
        "plate-network": ("plate-study/results", "tab=Network", {}, ".beside"),
        "plate-prediction": ("plate-study/results", "tab=What if", {"Stimulus": "EGF", "Inhibitor": "ERK"},
                             ".what-if"),
        "plate-both": ("plate-study/both", "tab=Network", {}, ".beside"),
    },
    "phosphoproteome-study.md": {
        "phospho-sites": ("phospho-study/sites", "tab=Responses", {}, ".responses"),
        "phospho-kinases": ("phospho-study/kinases", "tab=Kinases", {}, ".kinases"),
        "phospho-network": ("phospho-study/kinases", "tab=Network", {}, ".beside"),
    },
}
BOUNDS = """const {x, y, width, height} = document.querySelector(arguments[0]).getBoundingClientRect();
            return {x, y, width, height: Math.min(height, 700), scale: 1}"""


def take_pictures(page: str, folder: Path, browser: Chromium) -> None:
    for name, (results, choices, menus, panel) in PICTURES[page].items():
        browser.open(folder / results / "report.html", choices)
        for menu, option in menus.items():
            browser.choose(menu, option)
        browser.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        shot = browser.driver.execute_cdp_cmd("Page.captureScreenshot", {"clip": browser.run(BOUNDS, panel)})
        (ROOT / "docs/images" / f"{name}.png").write_bytes(base64.b64decode(shot["data"]))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        browser = Chromium(Path(scratch))
        try:
            browser.resize(1200, 1000)
            for page in PICTURES:
                run_examples(ROOT / "docs" / page, Path(scratch, page))
                take_pictures(page, Path(scratch, page), browser)
        finally:
            browser.quit()


if __name__ == "__main__":
    main()
