import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from tests.browser.page import LAPTOP, Page

QUIET_FLAGS = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
               "--disable-background-networking", "--disable-component-update", "--hide-scrollbars")


class Chromium(Page):
    def __init__(self, downloads: Path) -> None:
        super().__init__(downloads)
        options: Any = webdriver.ChromeOptions()
        for flag in QUIET_FLAGS + (("--no-sandbox",) if os.geteuid() == 0 else ()):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        service = Service(str(shutil.which("chromedriver")))
        self.driver: Any = webdriver.Chrome(service=service, options=options)
        self.resize(*LAPTOP)

    def go(self, url: str) -> None:
        self.driver.get(url)

    def run(self, script: str, *arguments: object) -> Any:
        return self.driver.execute_script(script, *arguments)

    def click(self, selector: str) -> None:
        x, y = self.centre(selector)
        self.drag(x, y, x)

    def pdf(self) -> str:
        return str(self.driver.execute_cdp_cmd("Page.printToPDF", {})["data"])

    def quit(self) -> None:
        self.driver.quit()

    def resize(self, width: int, height: int, scale: float = 1) -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": scale, "mobile": False})

    def centre(self, selector: str) -> list[float]:
        """After scrolling to it."""
        return list(self.run("""const element = document.querySelector(arguments[0]);
                                element.scrollIntoView({block: 'center'});
                                const {x, y, width, height} = element.getBoundingClientRect();
                                return [x + width / 2, y + height / 2]""", selector))

    def drag(self, x: float, y: float, to_x: float, clicks: int = 1) -> None:
        for kind, at in (("Moved", x), ("Pressed", x), ("Moved", to_x), ("Released", to_x)):
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
                "type": f"mouse{kind}", "x": at, "y": y, "button": "left", "clickCount": clicks})

    def keys(self, *keys: str) -> None:
        """Types into whatever has the focus. A key's name, such as TAB, stands for that key."""
        self.driver.switch_to.active_element.send_keys(*(getattr(webdriver.Keys, key, key) for key in keys))

    def cpu_s(self, action: Callable[[], object]) -> float:
        """Of the page's process, with the drawing of the next two frames."""
        def spent_s() -> float:
            metrics = self.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
            return float(next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime"))

        self.driver.execute_cdp_cmd("Performance.enable", {})
        before_s = spent_s()
        action()
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        return spent_s() - before_s

    def errors(self) -> list[str]:
        """What the console has reported since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
