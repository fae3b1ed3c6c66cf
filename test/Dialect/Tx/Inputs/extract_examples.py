"""Turns the examples in the op reference on stdin into functions that a parser can check.

An example does not define its operands, so each op gets a function whose arguments are these.
Tensors come first and take their types from the op; the rest go by the list or word before them.
"""

import re
import sys

TENSOR = r"tensor<[^>]*>"


def wrap(op):
    operands, _, types = op.split(" = ", 1)[-1].partition(" : ")
    tensors = re.findall(TENSOR, types.split("->")[0])
    arguments = {}
    for match in re.finditer(r"%\w+", operands):
        before = operands[: match.start()]
        if before.endswith("tx.assert "):
            kind = "i1"
        elif before.endswith("constant "):
            kind = re.sub(r"<([\d?]+x)*", "<", tensors[0])
        elif re.search(r"(scales \[[^]]*|iou |above )$", before):
            kind = "f64"
        elif re.search(r"( \[[^]]*|\([^)]*|limit )$", before):
            kind = "index"
        else:
            kind = tensors[min(len(arguments), len(tensors) - 1)]
        arguments[match.group()] = kind
    signature = ", ".join(f"{name}: {kind}" for name, kind in arguments.items())
    return f"func.func @example({signature}) {{\n  {op}\n  return\n}}"


def main():
    functions = []
    for section in re.split(r"^### (?=`tx\.)", sys.stdin.read(), flags=re.M)[1:]:
        examples = "".join(re.findall(r"```mlir\n(.*?)```", section, re.S))
        if not examples:
            sys.exit(f"{section.splitlines()[0]} has no example")
        lines = re.sub(r"\n +", " ", examples).splitlines()
        functions += [wrap(line) for line in lines if not line.startswith("//")]
    print("\n// -----\n".join(functions))


if __name__ == "__main__":
    main()
