"""The fenced blocks of the README and the docs, and how to run them."""
import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tests.measure import BIN, ROOT

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])


@dataclass
class Block:
    language: str
    text: str
    file: str | None
    runs: bool


def blocks(page: Path) -> list[Block]:
    found = []
    for language, marks, text in re.findall(r"(?ms)^ *```(\w*)([^\n]*)\n(.*?)^ *```$", page.read_text()):
        file = re.search(r"file=(\S+)", marks)
        runs = language in ("sh", "python") and not file and "norun" not in marks
        found.append(Block(language, textwrap.dedent(text), file[1] if file else None, runs))
    return found


def as_shell(block: Block) -> str:
    if block.file:
        name = shlex.quote(block.file)
        return f'mkdir -p "$(dirname {name})"\nprintf %s {shlex.quote(block.text)} > {name}'
    if block.runs and block.language == "python":
        return f"{shlex.quote(sys.executable)} -c {shlex.quote(block.text)}"
    return block.text if block.runs else ""


def run_examples(page: Path, folder: Path) -> None:
    """In a new folder that holds only `docs`. Fails with the end of the output if a command does."""
    environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}",
                   "PYTHONPATH": str(BIN.parent / "python")}
    folder.mkdir()
    (folder / "docs").symlink_to(ROOT / "docs")
    log = folder.with_suffix(".log")
    with log.open("w") as output:
        shell = subprocess.Popen(["bash", "-exc", "\n".join(map(as_shell, blocks(page)))], cwd=folder,
                                 env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                 start_new_session=True)
    try:
        assert shell.wait(300) == 0, log.read_text()[-3000:]
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
