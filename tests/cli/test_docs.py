"""Runs the examples in README.md and docs/. docs/contributing.md says how a block is marked."""
import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
from functools import cache

import pytest

from tests.documents import PAGES, blocks
from tests.measure import BIN, KINETRACE, ROOT

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def as_shell(block):
    if block.file:
        name = shlex.quote(block.file)
        return f'mkdir -p "$(dirname {name})"\nprintf %s {shlex.quote(block.text)} > {name}'
    if block.runs and block.language == "python":
        return f"{shlex.quote(sys.executable)} -c {shlex.quote(block.text)}"
    return block.text if block.runs else ""


@each_page
def test_the_examples_run(page, tmp_path):
    if any(block.runs and block.language == "python" for block in blocks(page)):
        if not (BIN.parent / "python").is_dir():
            pytest.skip("the target kinetrace_python is not built")
    environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}",
                   "PYTHONPATH": str(BIN.parent / "python")}
    folder, log = tmp_path / "page", tmp_path / "log"
    folder.mkdir()
    with log.open("w") as output:
        shell = subprocess.Popen(["bash", "-exc", "\n".join(map(as_shell, blocks(page)))], cwd=folder,
                                 env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                 start_new_session=True)
    try:
        assert shell.wait(300) == 0, log.read_text()[-3000:]
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)


@cache
def flags_of(command):
    done = subprocess.run([KINETRACE, command, "--help"], capture_output=True, text=True, check=True)
    assert f"kinetrace {command}" in done.stdout, f"{command} is no command"
    return set(re.findall(r"--[a-z-]+", done.stdout))


@each_page
def test_the_examples_that_cannot_run_here_use_real_commands(page):
    for block in blocks(page):
        if block.language == "python":
            compile(block.text, page.name, "exec")
        if block.language != "sh":
            continue
        text = re.sub(r"\\\n|#.*", "", block.text)
        subprocess.run(["bash", "-n"], input=block.text, text=True, check=True)
        for command, rest in re.findall(r"(?m)(?:^|bin/|[|&;] )kinetrace +([a-z][a-z-]*)([^|&;\n]*)", text):
            assert set(re.findall(r" (--[a-z-]+)", rest)) <= flags_of(command), rest
        for module in re.findall(r"-m (tests\.[\w.]+)", text):
            assert (ROOT / f"{module.replace('.', '/')}.py").exists()


@each_page
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for target in re.findall(r"\]\((?![a-z]+:)([^)#\s]+)", prose):
        assert (page.parent / target).exists(), target
