"""The page in a headless browser, for tests and benchmarks."""
import abc
import base64
import subprocess
from pathlib import Path
from typing import Any

from tests.cli.live import Engine, eventually

LAPTOP = (1366, 768)
#: The points of a chart's marks, read back through its axes' ticks. For linear axes.
READ_MARKS = r"""
const [chart, style, name] = [document.querySelector(arguments[0]), arguments[1], arguments[2]];
const scale = (axis, side) => {
  const ticks = [...chart.querySelectorAll(`g.${axis}`)].map((tick) =>
    [tick.transform.baseVal[0].matrix[side], Number(tick.textContent.replaceAll(",", ""))]);
  const [[p, u], [q, v]] = [ticks[0], ticks.at(-1)];
  return (pixel) => u + (pixel - p) * (v - u) / (q - p);
};
const [x, y] = [scale("x", "e"), scale("y", "f")];
return [...chart.querySelectorAll(`path.${style}`)].filter((path) => !name || path.dataset.name === name)
  .flatMap((path) => [...path.getAttribute("d").matchAll(/[ML](\S+) ([-\d.]+)/g)])
  .map(([, left, top]) => [x(left), y(top)]);
"""


def start_monitor(engine: Engine, port: object = 0) -> str:
    """Returns the page's address. The process is the engine's last."""
    monitor = engine.spawn("monitor", "--port", port)
    assert monitor.stdout
    return monitor.stdout.readline().strip()


class Page(abc.ABC):
    """What any browser can do. Downloads go into `downloads`."""

    def __init__(self, downloads: Path) -> None:
        self.downloads = downloads

    @abc.abstractmethod
    def go(self, url: str) -> None: ...

    @abc.abstractmethod
    def run(self, script: str, *arguments: object) -> Any: ...

    @abc.abstractmethod
    def click(self, selector: str) -> None:
        """With the mouse."""

    @abc.abstractmethod
    def pdf(self) -> str:
        """In base 64."""

    @abc.abstractmethod
    def quit(self) -> None: ...

    def open(self, where: "str | Path", choices: str = "") -> None:
        self.go("about:blank")
        self.go(f"{where.resolve().as_uri() if isinstance(where, Path) else where}#{choices}")

    def text(self, selector: str = "body") -> str:
        return "\n".join(self.texts(selector)).replace("\xa0", " ")

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText ?? e.textContent)"
        return list(self.run(script, selector))

    def count(self, selector: str) -> int:
        return int(self.run("return document.querySelectorAll(arguments[0]).length", selector))

    def wait_for(self, text: str, selector: str = "body") -> None:
        try:
            eventually(lambda: text in self.text(selector))
        except AssertionError:
            raise AssertionError(f"{text!r} is not in {self.text(selector)!r}") from None

    def press(self, label: str, within: str = "body") -> None:
        """The first button whose text begins like this, once there is one."""
        eventually(lambda: self.run("""
            const button = [...document.querySelectorAll(arguments[1] + ' button')]
                .find((one) => one.textContent.startsWith(arguments[0]));
            button?.click();
            return !!button""", label, within))

    def enter(self, selector: str, value: object) -> None:
        self.run("""const input = document.querySelector(arguments[0]);
                    input.value = arguments[1];
                    input.dispatchEvent(new Event('input'))""", selector, value)

    def choose(self, menu: str, option: str) -> None:
        """The first option that begins like this, once there is one."""
        eventually(lambda: self.run("""
            const menu = document.querySelector(`select[name="${arguments[0]}"]`);
            const option = [...menu?.options ?? []].find(({text}) => text.startsWith(arguments[1]));
            if (option) option.selected = true, menu.dispatchEvent(new Event('change'));
            return !!option""", menu, option))

    def edges(self, selector: str = ".edge") -> set[tuple[str, str]]:
        """The edges that are drawn."""
        script = "return [...document.querySelectorAll(arguments[0])].map(({dataset}) => ({...dataset}))"
        return {(ends["source"], ends["target"]) for ends in self.run(script, selector)}

    def positions(self) -> dict[str, list[float]]:
        """Of the network's nodes."""
        return dict(self.run("""return [...document.querySelectorAll('.node')].map((node) =>
            [node.dataset.name, ['e', 'f'].map((side) => node.transform.baseVal[0].matrix[side])])"""))

    def marks(self, title: str, style: str, name: str = "") -> list[list[float]]:
        """The x and y of what a chart draws in one style, such as "line" or "points"."""
        chart = f".plot > svg[aria-label='{title}']"
        eventually(lambda: self.count(f"{chart} path.{style}"))
        return list(self.run(READ_MARKS, chart, style, name))

    def download(self, selector: str, ending: str) -> bytes:
        """Clicks, and returns the file. Chromium blocks repeated downloads without a real click."""
        self.click(selector)
        # Firefox holds the name with an empty file until the download is whole.
        eventually(lambda: any(file.stat().st_size for file in self.downloads.glob(f"*{ending}")))
        (file,) = self.downloads.glob(f"*{ending}")
        data = file.read_bytes()
        file.unlink()
        return data

    def save(self, kind: str, within: str) -> bytes:
        """`kind` is "SVG" or "PNG"."""
        return self.download(f"{within} [title='Save as {kind}']", f".{kind.lower()}")

    def printed(self) -> list[str]:
        """The text of each printed page."""
        pdf = base64.b64decode(self.pdf())
        text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True).stdout
        return text.decode().split("\f")[:-1]
