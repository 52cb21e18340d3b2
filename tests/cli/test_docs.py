"""Runs the examples in README.md and docs/. docs/contributing.md says how a block is marked."""
import re
import subprocess
from functools import cache

import pytest

from tests.documents import PAGES, blocks, run_examples
from tests.measure import BIN, KINETRACE, ROOT

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_the_examples_run(page, tmp_path):
    if any(block.runs and block.language == "python" for block in blocks(page)):
        if not (BIN.parent / "python").is_dir():
            pytest.skip("the target kinetrace_python is not built")
    run_examples(page, tmp_path / "page")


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


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?![a-z]+:)([^)#\s]*)#?([^)\s]*)", prose_of(page)):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        assert not anchor or anchor in anchors_of(linked), f"{target}#{anchor}"
