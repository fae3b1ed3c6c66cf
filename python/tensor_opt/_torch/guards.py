"""Turns what export assumed of the input sizes into nodes that check it at run time."""

import ast
from collections.abc import Sequence
from typing import Any

import torch
from torch import fx
from torch.export import ExportedProgram
from torch.utils import _pytree
from torch.utils._sympy.printers import PythonPrinter

from tensor_opt._errors import Error
from tensor_opt._torch.nodes import Json, Writer, example

# Each op's name, and the type of its result: None for that of its operands.
OPERATORS: dict[object, tuple[str, str | None]] = {
    ast.Add: ("operator.add", None),
    ast.Sub: ("operator.sub", None),
    ast.Mult: ("operator.mul", None),
    ast.Div: ("operator.truediv", "f64"),
    ast.FloorDiv: ("operator.floordiv", None),
    ast.Mod: ("operator.mod", None),
    ast.Pow: ("operator.pow", None),
    ast.USub: ("operator.neg", None),
    ast.Not: ("torch.sym_not", "i1"),
    ast.And: ("operator.and_", "i1"),
    ast.Or: ("operator.or_", "i1"),
    ast.BitAnd: ("operator.and_", None),
    ast.BitOr: ("operator.or_", None),
    ast.Eq: ("operator.eq", "i1"),
    ast.NotEq: ("operator.ne", "i1"),
    ast.Lt: ("operator.lt", "i1"),
    ast.LtE: ("operator.le", "i1"),
    ast.Gt: ("operator.gt", "i1"),
    ast.GtE: ("operator.ge", "i1"),
    "abs": ("operator.abs", None),
    "min": ("torch.sym_min", None),
    "max": ("torch.sym_max", None),
    "round": ("builtins.round", "i64"),
    "int": ("math.trunc", "i64"),
    "float": ("torch.sym_float", "f64"),
    "torch.sym_float": ("torch.sym_float", "f64"),
    "math.floor": ("math.floor", "i64"),
    "math.ceil": ("math.ceil", "i64"),
    "math.trunc": ("math.trunc", "i64"),
    "math.sqrt": ("torch._sym_sqrt", "f64"),
    "torch._sym_sqrt": ("torch._sym_sqrt", "f64"),
}
# Export traces each dynamic size as if it were at least this, but a program takes 0 and 1 too.
TRACED_MINIMUM = 2
# An encoded number, and its type.
Term = tuple[Any, str]


def write_guards(
    writer: Writer, program: ExportedProgram, leaves: Sequence[fx.Node | None]
) -> None:
    """Checks ranges, derived sizes and guards. `leaves` are the flattened user inputs."""
    guards = _Guards(writer)
    sizes = []
    for leaf in leaves:
        value = example(leaf)
        if isinstance(value, torch.SymInt):
            sizes.append((value.node.expr, guards.leaf(leaf), f"input '{leaf}'"))
        elif isinstance(value, torch.Tensor) and not value.is_nested:
            shape: Sequence[int | torch.SymInt] = value.shape
            sizes += [
                (size.node.expr, guards.size(leaf, axis), f"axis {axis} of input '{leaf}'")
                for axis, size in enumerate(shape)
                if isinstance(size, torch.SymInt)
            ]

    # Plain symbols come first, since they define what the derived sizes are made of.
    for expr, term, where in sorted(sizes, key=lambda size: not size[0].is_symbol):
        guards.check_size(expr, term, where)
        if bounds := program.range_constraints.get(expr):
            guards.check_range(term, bounds, where)

    if codes := [code for code in program._guards_code if not _is_about_layout(code)]:
        guards.names["L"] = _arguments_by_name(program, leaves)
        for code in codes:
            guards.check_code(code)


def _is_about_layout(code: str) -> bool:
    return ".stride()" in code or ".storage_offset()" in code


def _arguments_by_name(program: ExportedProgram, leaves: Sequence[object]) -> dict[str, object]:
    """The `L` in which guards look up inputs, under the names of both of export's tracers."""
    args, kwargs = _pytree.tree_unflatten(leaves, program.call_spec.in_spec)
    signature = program.module_call_graph[0].signature
    names = (signature and signature.forward_arg_names) or []
    named = dict(zip(names, args, strict=False))
    # Export names the entries of `*rest` as `rest_0`, `rest_1` and so on.
    for name in [name for name in named if name.endswith("_0")]:
        named.setdefault(name[:-2], args[names.index(name) :])
    return {"flat_args": leaves, "kwargs": kwargs, **named, **kwargs}


class _Guards:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        # The terms of size symbols, and `L`.
        self.names: dict[str, Any] = {}

    def add(self, op: str, arguments: Json, *types: str) -> Json:
        name = f"guard.{len(self.writer.nodes)}"
        return self.writer.add(name, op, arguments, [{"type": t, "shape": []} for t in types])

    def leaf(self, node: object) -> Term:
        return self.writer.encode(node), "i64"

    def size(self, node: object, axis: int) -> Term:
        arguments = {"self": self.writer.encode(node), "dim": axis}
        return self.add("aten.sym_size", arguments, "i64"), "i64"

    def apply(self, key: object, first: Term, *rest: Term) -> Term:
        """Applies an entry of OPERATORS, from left to right if there are more than two terms."""
        op, fixed = OPERATORS[key]
        result = fixed or ("f64" if "f64" in [term[1] for term in (first, *rest)] else "i64")
        if not rest:
            return self.add(op, {"self": first[0]}, result), result
        for other in rest:
            first = self.add(op, {"self": first[0], "other": other[0]}, result), result
        return first

    def require(self, condition: Term, message: str, *values: Term) -> None:
        arguments = {"self": condition[0], "message": message, "values": [v[0] for v in values]}
        self.add("require", arguments)

    def check_range(self, size: Term, bounds: Any, where: str) -> None:
        limits = [(bounds.lower, ast.GtE, "least")] if bounds.lower > TRACED_MINIMUM else []
        for bound, key, words in [*limits, (bounds.upper, ast.LtE, "most")]:
            if bound.is_Integer and abs(bound) < 2**59:
                message = f"{where} is {{}}, but the program was exported for at {words} {bound}"
                self.require(self.apply(key, size, (int(bound), "i64")), message, size)

    def check_size(self, expr: Any, size: Term, where: str) -> None:
        """Defines the symbol that a size introduces, and checks a size that is derived."""
        unknown = [symbol for symbol in expr.free_symbols if str(symbol) not in self.names]
        if expr.is_symbol:
            # The importer itself requires that sizes with one symbol are equal.
            self.names.setdefault(str(expr), size)
            return
        # `Dim` derives sizes as `a * root + b`, and the root need not be any input's size.
        offset, multiple = expr.as_coeff_Add()
        factor, root = multiple.as_coeff_Mul()
        if unknown == [root]:
            shifted = self.apply(ast.Sub, size, (int(offset), "i64"))
            self.names[str(root)] = self.apply(ast.FloorDiv, shifted, (int(factor), "i64"))
        expected = self.translate_code(PythonPrinter().doprint(expr))
        message = f"{where} is {{}}, but the program was exported for {expr}, which is {{}}"
        self.require(self.apply(ast.Eq, size, expected), message, size, expected)

    def check_code(self, code: str) -> None:
        shown = ast.unparse(ast.parse(code)).replace("{}", "{ }")
        self.require(self.translate_code(code), f"the program was exported for inputs with {shown}")

    def translate_code(self, code: str) -> Term:
        try:
            return self.translate(ast.parse(code, mode="eval").body)
        except (LookupError, TypeError, AttributeError, SyntaxError) as error:
            raise Error(f"cannot check the program's assumption about sizes: {code}") from error

    def translate(self, tree: ast.expr) -> Term:
        match tree:
            case ast.Constant(value):
                return self.writer.encode(value), "f64" if isinstance(value, float) else "i64"
            case ast.Name(name):
                term: Term = self.names[name]
                return term
            case ast.Subscript(ast.Call(ast.Attribute(tensor, "size")), ast.Constant(int(axis))):
                return self.size(self.look_up(tensor), axis)
            case ast.UnaryOp(unary, operand):
                return self.apply(type(unary), self.translate(operand))
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return self.apply(type(op), self.translate(left), self.translate(right))
            case ast.BoolOp(logical, operands):
                return self.apply(type(logical), *map(self.translate, operands))
            case ast.Call(function, operands):
                return self.apply(ast.unparse(function), *map(self.translate, operands))
            case ast.IfExp(test, body, orelse):
                terms = [self.translate(part) for part in (test, body, orelse)]
                arguments = {"condition": terms[0][0], "self": terms[1][0], "other": terms[2][0]}
                return self.add("torch.sym_ite", arguments, terms[1][1]), terms[1][1]
        return self.leaf(self.look_up(tree))

    def look_up(self, tree: ast.expr) -> Any:
        """Follows a path such as `L['boxes'][0]` to an input."""
        match tree:
            case ast.Name(name):
                return self.names[name]
            case ast.Subscript(owner, ast.Constant(key)):
                return self.look_up(owner)[key]
            case ast.Attribute(owner, field):
                return getattr(self.look_up(owner), field)
        raise LookupError(ast.unparse(tree))
