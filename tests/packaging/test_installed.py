"""The program and the library outside the checkout. The C++ projects are those of docs/embedding.md."""
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.documents import blocks
from tests.measure import BIN, ROOT

pytestmark = pytest.mark.long
EMBEDDING = blocks(ROOT / "docs/embedding.md")


def run(*words, cwd=None, **environment):
    done = subprocess.run([str(word) for word in words], cwd=cwd, env={**os.environ, **environment},
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def infer_with(program, folder, **environment):
    run(program, "sim", "--table", "run.csv", "--species", 6, cwd=folder)
    run(program, "infer", "run.csv", "--out", "out", cwd=folder, **environment)
    assert float((folder / "out/edges.csv").read_text().splitlines()[1].split(",")[2]) > 0.9
    return json.loads((folder / "out/summary.json").read_text())["cpu_variant"]


def check_program(prefix, folder):
    program = prefix / "bin/kinetrace"
    assert str(prefix) in re.search(r"libkinetrace_kernels.so => (\S+)", run("ldd", program))[1]
    assert infer_with(program, folder) == infer_with(BIN / "kinetrace", folder)
    assert infer_with(program, folder, GLIBC_TUNABLES="glibc.cpu.hwcaps=-AVX2") == "baseline"


def check_embedded_example(folder, edit, *cmake_arguments):
    for block in EMBEDDING:
        if block.file:
            (folder / block.file).write_text(edit(block.text))
    with (folder / "CMakeLists.txt").open("a") as lists:
        lists.write("add_executable(plate plate.cpp)\n"
                    "target_link_libraries(plate PRIVATE kinetrace::kinetrace)\n")
    run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release",
        *cmake_arguments)
    run("cmake", "--build", folder / "build", "--parallel", os.cpu_count(), "--target", "example", "plate")
    probability = re.search(r"(?m)^0 -> 1: (\S+)", run(folder / "build/example"))[1]
    assert float(probability) > 0.9
    plate = dict(line.split(": ") for line in run(folder / "build/plate").splitlines())
    assert float(plate.pop("log2 change of species 0")) == pytest.approx(2, abs=0.15)
    assert 150 < float(plate.pop("at half the dose").split()[0]) < 400
    assert not plate


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place, and then moved to another."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BIN.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_installed_program_runs_with_either_kernel_variant(prefix, tmp_path):
    check_program(prefix, tmp_path)


def test_the_installed_library_is_found(prefix, tmp_path):
    check_embedded_example(tmp_path, str, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_the_program_runs_from_the_deb(tmp_path):
    run("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", tmp_path)
    [deb] = tmp_path.glob("kinetrace_*.deb")
    depends = run("dpkg-deb", "--field", deb, "Depends")
    assert "libzmq5" in depends and "libicu" in depends
    run("dpkg-deb", "--extract", deb, tmp_path / "root")
    check_program(tmp_path / "root/usr", tmp_path)


def test_the_library_is_fetched_from_a_git_url(tmp_path):
    origin = tmp_path / "origin"
    shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns("build*", ".*", "node_modules"))
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    run(*git, "init", "--initial-branch", "main")
    run(*git, "add", ".")
    run(*git, "commit", "--message", "All")
    [fetch] = [block.text for block in EMBEDDING if "FetchContent_Declare" in block.text]
    project = tmp_path / "project"
    project.mkdir()
    check_embedded_example(project, lambda text: text.replace("find_package(kinetrace REQUIRED)\n", fetch),
                           f"-DKINETRACE_URL={origin.as_uri()}", "-DCMAKE_UNITY_BUILD=ON",
                           "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0")
