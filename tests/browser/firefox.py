"""Debian has no geckodriver, so this sends WebDriver's commands straight to Firefox's Marionette port."""
import json
import socket
import subprocess
from pathlib import Path
from typing import Any

from tests.browser.page import LAPTOP, Page
from tests.cli.live import eventually


class Firefox(Page):
    def __init__(self, downloads: Path, profile: Path) -> None:
        super().__init__(downloads)
        preferences = {"marionette.port": 0, "browser.download.folderList": 2,
                       "browser.download.dir": str(downloads), "network.dns.disabled": True,
                       "browser.download.alwaysOpenPanel": False}
        (profile / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()))
        self.process = subprocess.Popen(["firefox-esr", "--headless", "--marionette", "--profile", profile],
                                        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        port = profile / "MarionetteActivePort"
        eventually(lambda: port.exists() and port.read_text(), 300)
        self.stream = socket.create_connection(("127.0.0.1", int(port.read_text())), 300).makefile("rwb")
        self.receive()
        self.command("NewSession")
        self.command("SetWindowRect", width=LAPTOP[0], height=LAPTOP[1])

    def receive(self) -> Any:
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def command(self, name: str, **parameters: object) -> Any:
        message = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result.get("value")

    def go(self, url: str) -> None:
        self.command("Navigate", url=url)

    def run(self, script: str, *arguments: object) -> Any:
        return self.command("ExecuteScript", script=script, args=arguments)

    def click(self, selector: str) -> None:
        (element,) = self.command("FindElement", using="css selector", value=selector).values()
        self.command("ElementClick", id=element)

    def pdf(self) -> str:
        return str(self.command("Print"))

    def quit(self) -> None:
        self.stream.close()
        self.process.terminate()
        self.process.wait()
