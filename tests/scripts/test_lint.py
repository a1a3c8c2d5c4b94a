"""scripts/lint, run on a small project that has driftgate's scripts and its way to declare a folder."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def check_named(name: str, member: str) -> str:
    """Both checks give the same names to their private helpers, as real ones do."""
    return f"""\
#include "checks/{name}/check.hpp"
#include <fmt/core.h>
#include "base/text.hpp"
namespace demo {{
namespace {{
struct Facts {{ int {member}; }};
constexpr int kMost = 1;
Facts gather() {{ return {{kMost}}; }}
}}
int {name}(Plan plan) {{ return gather().{member} + plan.size + width() + fmt::format("").empty(); }}
}}
"""


FILES = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.22)
project(demo LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD ON)
include(cmake/folders.cmake)
add_subdirectory(src)
""",
    "src/CMakeLists.txt": """\
driftgate_folder(base)
driftgate_folder(model USES base)
foreach(check patches values)
  driftgate_folder(checks/${check} USES base model)
endforeach()
driftgate_folder(plan USES checks/patches checks/values)
""",
    "src/base/text.hpp": "#pragma once\nnamespace demo { int width(); }\n",
    "src/base/text.cpp": '#include "base/text.hpp"\nnamespace { int two() { return 2; } }\n'
                         "int demo::width() { return two(); }\n",
    "src/base/words.cpp": "",
    "src/model/plan.hpp": "#pragma once\nnamespace demo { struct Plan { int size; }; }\n",
    "src/model/plan.cpp": '#include "model/plan.hpp"\n',
    "src/checks/patches/check.hpp": '#pragma once\n#include "model/plan.hpp"\nnamespace demo { int patches(Plan); }\n',
    "src/checks/patches/check.cpp": check_named("patches", "fields"),
    "src/checks/values/check.hpp": '#pragma once\n#include "model/plan.hpp"\nnamespace demo { int values(Plan); }\n',
    "src/checks/values/check.cpp": check_named("values", "keys"),
    "src/plan/plan.cpp": '#include "checks/patches/check.hpp"\n#include "checks/values/check.hpp"\n',
}


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        for folder in ("scripts", "cmake"):
            shutil.copytree(ROOT / folder, root / folder)
        shutil.copy(ROOT / ".clang-tidy", root)
        for name, text in FILES.items():
            self.append(name, text)

    def append(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        with open(self.root / name, "a") as file:
            file.write(text)

    def replace(self, name: str, old: str, new: str) -> None:
        assert old in FILES[name]
        (self.root / name).write_text(FILES[name].replace(old, new))

    def lint(self, *checks: str) -> subprocess.CompletedProcess[str]:
        """On one core, so that all files share one run of the compiler, where they could hide each other's faults."""
        command = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), f"{self.root}/scripts/lint", *checks]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120)

    def faults(self, check: str) -> str:
        done = self.lint(check)
        assert done.returncode == 1 and f"lint: failed: {check}" in done.stdout, done.stdout
        return done.stdout


@pytest.fixture
def project(tmp_path: Path) -> Project:
    return Project(tmp_path / "my project")


def test_a_sound_project_passes(project: Project) -> None:
    done = project.lint("layers", "standalone")
    assert done.returncode == 0, done.stdout


def test_an_include_upward_or_of_another_check_is_named_however_it_is_spelled(project: Project) -> None:
    project.append("src/base/words.cpp", '#include "model/plan.hpp"\n#include <model/plan.hpp>\n')
    project.append("src/checks/values/check.hpp", '#include "checks/patches/check.hpp"\n')
    project.append("src/checks/patches/check.hpp", '#  include "../values/check.hpp"\n')
    project.append("src/plan/plan.cpp", '#include "model/plan.hpp"\n')
    project.append("src/report/text.cpp", "")

    assert [line.split(";")[0] for line in project.faults("layers").splitlines() if line.startswith("src/")] == [
        "src/base/words.cpp:1: base/ may not include model/plan.hpp",
        "src/base/words.cpp:2: base/ may not include model/plan.hpp",
        "src/checks/patches/check.hpp:4: checks/patches/ may not include ../values/check.hpp",
        "src/checks/values/check.hpp:4: checks/values/ may not include checks/patches/check.hpp",
        "src/plan/plan.cpp:3: plan/ may not include model/plan.hpp",
        "src/report/text.cpp: src/CMakeLists.txt has no driftgate_folder(report)",
    ]


def test_folders_may_not_use_each_other(project: Project) -> None:
    project.replace("src/CMakeLists.txt", "(base)", "(base USES model)")
    assert "these folders use each other: base, model" in project.faults("layers")


def test_a_file_may_not_lean_on_what_an_earlier_file_included_or_defined(project: Project) -> None:
    project.append("src/base/words.cpp", "int even() { return two(); }\n")
    project.append("src/model/plan.cpp", "int wide() { return demo::width(); }\n")
    project.replace("src/checks/values/check.hpp", '#include "model/plan.hpp"\n', "")
    project.append("src/plan/plan.cpp", 'auto text = fmt::format("");\n')

    errors = set(re.findall(r"/(src/\S+:\d+):\d+: error", project.faults("standalone")))

    assert errors >= {"src/base/words.cpp:1", "src/model/plan.cpp:2", "src/checks/values/check.hpp:2",
                      "src/plan/plan.cpp:3"}


def test_clang_tidy_looks_into_a_template_that_is_used(project: Project) -> None:
    (project.root / "src/CMakeLists.txt").write_text("driftgate_folder(base)\n")
    project.append("src/base/words.cpp", "template <class T> int* none(T) { return 0; }\nint* nothing = none(1);\n")
    assert "words.cpp:1:42: error: use nullptr" in project.faults("tidy")
