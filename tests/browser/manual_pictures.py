"""Takes the pictures of the manual's studies again: python3 -m tests.browser.manual_pictures"""
import base64
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from tests.browser.chromium import Chromium
from tests.documents import run_examples
from tests.measure import ROOT


@dataclass
class Picture:
    name: str
    results: str
    tab: str
    panel: str
    menus: dict[str, str] = field(default_factory=dict)
    most_height_px: int = 1000


PICTURES = {
    "plate-study.md": [
        Picture("plate-responses", "plate-study/results", "Responses", ".responses"),
        Picture("plate-network", "plate-study/results", "Network", ".beside"),
        Picture("plate-prediction", "plate-study/results", "What if", ".what-if",
                {"Stimulus": "EGF", "Inhibitor": "ERK"}, most_height_px=322),
        Picture("plate-both", "plate-study/both", "Network", ".beside")],
    "phosphoproteome-study.md": [
        Picture("phospho-sites", "phospho-study/sites", "Responses", ".responses"),
        Picture("phospho-kinases", "phospho-study/kinases", "Kinases", ".kinases"),
        Picture("phospho-network", "phospho-study/kinases", "Network", ".beside")],
}
BOUNDS = """const {x, y, width, height} = document.querySelector(arguments[0]).getBoundingClientRect();
            return {x, y, width, height: Math.min(height, arguments[1]), scale: 1}"""


def take_pictures(page: str, folder: Path, browser: Chromium) -> None:
    for picture in PICTURES[page]:
        browser.open(folder / picture.results / "report.html", f"tab={picture.tab}")
        for menu, option in picture.menus.items():
            browser.choose(menu, option)
        browser.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
        clip = browser.run(BOUNDS, picture.panel, picture.most_height_px)
        shot = browser.driver.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip})
        (ROOT / "docs/images" / f"{picture.name}.png").write_bytes(base64.b64decode(shot["data"]))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        browser = Chromium(Path(scratch))
        try:
            browser.resize(1200, 1200)
            for page in PICTURES:
                run_examples(ROOT / "docs" / page, Path(scratch, page))
                take_pictures(page, Path(scratch, page), browser)
        finally:
            browser.quit()


if __name__ == "__main__":
    main()
