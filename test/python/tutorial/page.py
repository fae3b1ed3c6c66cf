"""Reads a tutorial as a list of steps. docs/testing.md describes the markup."""

import re
from dataclasses import dataclass

PIECE = re.compile(
    r"^<!--\s*(?P<mark>.*?)\s*-->[ \t]*\n"
    r"|^(?P<fence>`{3,})(?P<language>[^`\n]*)\n(?P<code>.*?)^(?P=fence)[ \t]*$\n?"
    r"|^(?P<prose>[^\n]*)\n?",
    re.MULTILINE | re.DOTALL,
)
# The sets of marks that a block may carry, by what is done with it.
MARKS = {
    "sh": [set(), {"fails"}, {"quick"}, {"local"}, {"quick", "local"}],
    "python": [set(), {"fails"}],
    "file": [{"file"}],
    "excerpt": [{"excerpt"}],
    "output": [set(), {"output"}],
}


class MarkupError(Exception):
    """Part of a page would go unchecked."""


@dataclass
class Step:
    line: int
    action: str
    code: str
    marks: dict
    output: str | None = None


def get_action(language, marks):
    marked = [action for action in ("file", "excerpt", "output") if action in marks]
    return marked[0] if marked else {"sh": "sh", "python": "python", "text": "output"}.get(language)


def add_block(steps, line, language, code, marks):
    action = get_action(language, marks)
    if not action:
        raise MarkupError(f"line {line}: nothing checks this '{language}' block")
    if set(marks) not in MARKS[action]:
        raise MarkupError(f"line {line}: this block cannot be marked {', '.join(marks)}")
    if action != "output":
        steps.append(Step(line, action, code, marks))
    elif steps and steps[-1].action in ("sh", "python") and steps[-1].output is None:
        steps[-1].output = code
    else:
        raise MarkupError(f"line {line}: this output follows no command")


def parse(text):
    steps, marks, after_blank = [], {}, True
    for piece in PIECE.finditer(text):
        line, prose = text.count("\n", 0, piece.start()) + 1, piece["prose"]
        if piece["mark"] is not None:
            name, _, value = piece["mark"].partition(":")
            marks[name] = value.strip()
        elif piece["fence"]:
            add_block(steps, line, piece["language"].strip(), piece["code"], marks)
            marks = {}
        elif re.match(r"[\s>]*(```|~~~|<pre)", prose) or (
            after_blank and re.match(r"( {4}|\t)\s*\S", prose)
        ):
            raise MarkupError(f"line {line}: code must be in a closed ``` fence in column 0")
        elif marks and (prose.strip() or piece.start() == len(text)):
            raise MarkupError(f"line {line}: no block follows the mark {', '.join(marks)}")
        after_blank = not (prose or "").strip()
    if not any(step.action in ("sh", "python") for step in steps):
        raise MarkupError("the page runs nothing")
    return steps


def to_pattern(shown, strip):
    """`...` stands for anything. On a line of its own, it may also stand for no line."""
    lines = [strip(line) for line in shown.strip("\n").splitlines()]
    return "".join(
        r"(?:.*\n)?"
        if line.strip() == "..."
        else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in lines
    )


def normalize(text, strip):
    return "".join(strip(line) + "\n" for line in text.strip("\n").splitlines())


def is_output(shown, actual):
    return bool(re.fullmatch(to_pattern(shown, str.rstrip), normalize(actual, str.rstrip), re.S))


def is_excerpt(shown, source):
    return bool(re.search(to_pattern(shown, str.strip), normalize(source, str.strip), re.S))
