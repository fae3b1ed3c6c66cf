"""Runs the commands of docs/tutorials outside the checkout, and compares the output shown."""

import os
import re
import sys
from pathlib import Path

import pytest
from harness import BIN_DIR, ROOT
from tutorial.page import MarkupError, parse
from tutorial.reader import Reader

FOLDER = ROOT / "docs" / "tutorials"
PAGES = sorted({"application", "compiler", "python", *(path.stem for path in FOLDER.glob("*.md"))})


@pytest.fixture
def follow(request, tmp_path):
    build = BIN_DIR.parent
    cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M))
    llvm_tools = Path(cache["MLIR_DIR"]).parents[2] / "bin"
    path = [BIN_DIR, Path(sys.executable).parent, llvm_tools, os.environ["PATH"]]
    home = tmp_path / "home"
    home.mkdir()
    variables = os.environ | {
        "PATH": os.pathsep.join(map(str, path)),
        "HOME": str(home),
        "XDG_CACHE_HOME": str(home / ".cache"),
        **dict.fromkeys(["TX_CACHE_DIR", "TX_CACHE_DISABLE", "TX_CACHE_SIZE"], ""),
        "CC": cache["CMAKE_C_COMPILER"],
        "CXX": cache["CMAKE_CXX_COMPILER"],
        "TX_SOURCE_DIR": str(ROOT),
        "TX_BUILD_DIR": str(build),
    }

    def follow(text, long=None):
        steps = parse(text)
        long = request.config.getoption("long") if long is None else long
        with Reader(tmp_path, variables, long) as reader:
            for step in steps:
                reader.follow(step)

    return follow


@pytest.mark.parametrize("name", PAGES)
def test_page(follow, name):
    follow((FOLDER / f"{name}.md").read_text())


def test_adding_an_op(follow):
    follow((ROOT / "docs" / "adding-an-op.md").read_text())


def block(language, code, *marks):
    return "".join(f"<!-- {mark} -->\n" for mark in marks) + f"```{language}\n{code}\n```\n\n"


def test_state_lasts_between_blocks(follow):
    follow(
        block("sh", "mkdir a && cd a\nexport WORD=kept")
        + block("c", "int x;", "file: src/x.c")
        + block("py", "", "file: beside.py")
        + block("python", "import beside, os\ntext = open('src/x.c').read()")
        + block("python", "print(text, os.environ['WORD'])\nint('x')", "fails")
        + block("text", "int x;\n kept\n...\nValueError: invalid ...")
        + block("sh", "cat ../a/src/x.c; exit 1", "fails")
        + block("c", "int x;", "output")
    )


@pytest.mark.parametrize(("long", "word"), [(False, "quick"), (True, "slow")])
def test_slow_and_remote_commands_are_replaced(follow, long, word):
    slow = block("sh", "echo slow", "quick: echo quick") + block("text", word)
    follow(block("sh", "false", "local: true") + slow, long)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (block("sh", "false | true\ntrue"), "has status 1"),
        (block("sh", "true", "fails"), "has status 0"),
        (block("python", "1 / 0"), "ZeroDivisionError"),
        (block("python", "raise SystemExit", "fails"), "Python has ended"),
        (block("sh", "echo 1; echo 2") + block("text", "1"), "prints"),
        (block("python", "print(12)") + block("text", "2..."), "prints"),
        (block("sh", "true") + block("c", "int absent;", "excerpt: LICENSE"), "is not in"),
    ],
)
def test_wrong_step_fails(follow, text, message):
    with pytest.raises(AssertionError, match=message):
        follow(text)


@pytest.mark.parametrize(
    "text",
    [
        block("bash", "false"),
        block("", "false"),
        block("sh", "false", "skip"),
        block("python", "1", "quick: true"),
        block("text", "1") + block("text", "2"),
        "<!-- fails -->\nProse.\n",
        "<!-- fails -->\n",
        "- Item\n  ```sh\n  false\n  ```\n",
        "~~~sh\nfalse\n~~~\n",
        "```sh\nfalse\n",
        "    false\n",
    ],
)
def test_block_that_would_not_run_is_an_error(text):
    with pytest.raises(MarkupError):
        parse(block("sh", "true") + text)
