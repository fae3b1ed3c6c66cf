"""A pytest plugin that writes the op tables of docs/support from the results of tests.

A test says which ops it compares with their framework, by a mark or while it runs:

    @pytest.mark.supports("onnx", "Add")    # also in `pytest.param(..., marks=...)`
    def test_add(): ...

    def test_model(supports):
        supports("pytorch", *ops)           # or "tensorflow"

`pytest --update-support` rewrites the table of each framework that the run has tested, so it must
include all of that framework's tests. A run of the whole suite fails if a table is out of date.
"""

from collections import defaultdict
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[2] / "docs" / "support"
TITLES = {"onnx": "ONNX", "tensorflow": "TensorFlow", "pytorch": "PyTorch"}
# These change which tests run, or which cases they draw.
SELECTING_OPTIONS = "keyword", "markexpr", "deselect", "ignore", "lf", "device", "long", "seed"


def render(framework, passes):
    """Gives no counts, so that a further test of a listed op leaves the page as it is."""
    lines = [
        f"# {TITLES[framework]} ops",
        "",
        f"The {len(passes)} ops below are compared with {TITLES[framework]}'s own results.",
        "`scripts/test --update-support` writes this page from the outcome of those tests.",
        "",
        "| Op | Tests |",
        "|---|---|",
    ]
    for op in sorted(passes, key=lambda op: (op.lower(), op)):
        lines.append(f"| `{op}` | {'pass' if passes[op] else 'fail'} |")
    return "\n".join(lines) + "\n"


class Tables:
    """Gathers results where they all arrive: under xdist, in the controlling process."""

    def __init__(self):
        self.passes = defaultdict(dict)
        self.stale = []

    def pytest_runtest_logreport(self, report):
        if report.when != "call":
            return
        passed = report.passed and not hasattr(report, "wasxfail")
        for name in {value for key, value in report.user_properties if key == "supports"}:
            framework, op = name.split(" ", 1)
            self.passes[framework][op] = passed and self.passes[framework].get(op, True)

    def pytest_sessionfinish(self, session):
        config = session.config
        updates = config.getoption("update_support")
        is_whole = config.args_source != pytest.Config.ArgsSource.ARGS and not any(
            config.getoption(name, None) for name in (*SELECTING_OPTIONS, "collectonly")
        )
        if not updates and not (is_whole and session.exitstatus == pytest.ExitCode.OK):
            return
        for framework in self.passes if updates else TITLES:
            path = FOLDER / f"{framework}.md"
            text = render(framework, self.passes[framework])
            if updates:
                FOLDER.mkdir(exist_ok=True)
                path.write_text(text)
            elif not path.exists() or path.read_text() != text:
                self.stale.append(path)
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        for path in self.stale:
            terminalreporter.write_line(f"{path} is out of date: use --update-support", red=True)


def pytest_addoption(parser):
    parser.addoption("--update-support", action="store_true", help="rewrite docs/support")


def pytest_configure(config):
    config.addinivalue_line("markers", "supports(framework, *ops): counts for docs/support")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Tables())


def record(item, framework, *ops):
    assert framework in TITLES, framework
    item.user_properties += [("supports", f"{framework} {op}") for op in ops]


def pytest_runtest_setup(item):
    for mark in item.iter_markers("supports"):
        record(item, *mark.args)


@pytest.fixture
def supports(request):
    return lambda framework, *ops: record(request.node, framework, *ops)
