"""Writes cases as one MLIR function, and checks it on each device."""

import itertools
import re
from dataclasses import dataclass, field

import numpy as np
from harness import BFLOAT16, RunError, assert_matches, run


@dataclass(eq=False)
class Case:
    """One op and its expected result.

    In `text`, `{name}` is an operand, `{name.type}` its type and `{result}` the result's type.
    An operand is an array, another case, a list of indices, a tuple of NumPy scalars or a `Bare`.
    Where no framework defines the values, `has_oracle` is false and `expected` gives only the type.
    The operands named in `static_last` have a static last size. An op that allows only one result
    type gives it in `result_type`.
    """

    text: str
    expected: np.ndarray
    operands: dict = field(default_factory=dict)
    op_class: str = "exact"
    has_oracle: bool = True
    result_type: str | None = None
    static_last: tuple = ()

    def __post_init__(self):
        self.expected = np.asarray(self.expected)
        producers = [x for x in self.operands.values() if isinstance(x, Case)]
        if any(producer.op_class == "blend" for producer in producers):
            self.op_class = "blend"


@dataclass
class Bare:
    """An operand outside any list or tensor: an `int` for an index, or a NumPy scalar."""

    value: int | np.generic


def value_of(operand):
    return operand.expected if isinstance(operand, Case) else operand


def element_type(dtype):
    if dtype == BFLOAT16:
        return "bf16"
    if dtype.kind == "b":
        return "i1"
    return {"f": "f", "i": "i", "u": "ui"}[dtype.kind] + str(8 * dtype.itemsize)


@dataclass
class Value:
    name: str
    type: str

    def __str__(self):
        return self.name


class Program:
    """Each size, index and scalar is left to run time if `is_dynamic()` says so.

    Programs that share a dictionary of `choices` write a case that they share the same way.
    """

    def __init__(self, cases, is_dynamic, choices=None):
        self.inputs = []
        self._is_dynamic = is_dynamic
        self._choices = {} if choices is None else choices
        self._arguments = []
        self._lines = []
        self._values = {}
        results = [self._tensor(case) for case in cases]
        types = ", ".join(result.type for result in results)
        self.text = "\n  ".join(
            [
                f"func.func @main({', '.join(self._arguments)}) -> ({types}) {{",
                *self._lines,
                f"return {', '.join(map(str, results))} : {types}\n}}\n",
            ]
        )

    def _argument(self, array, mlir_type):
        value = Value(f"%arg{len(self.inputs)}", mlir_type)
        self.inputs.append(array)
        self._arguments.append(f"{value}: {mlir_type}")
        return value

    def _define(self, op):
        name = f"%{len(self._lines)}"
        self._lines.append(f"{name} = {op}")
        return name

    def _scalar(self, scalar, is_dynamic):
        mlir_type = element_type(scalar.dtype)
        if is_dynamic:
            return self._argument(scalar, mlir_type)
        bits = scalar.view(f"u{scalar.itemsize}")
        return self._define(f"arith.constant {bits:#x} : {mlir_type}")

    def _bare(self, value, is_dynamic):
        if not isinstance(value, int):
            return self._scalar(value, is_dynamic)
        if is_dynamic:
            return self._argument(np.int64(value), "index")
        return self._define(f"arith.constant {value} : index")

    def _operand(self, operand, is_dynamic):
        if isinstance(operand, Bare):
            return self._bare(operand.value, is_dynamic())
        if isinstance(operand, list):
            entries = [self._argument(np.int64(i), "index") if is_dynamic() else i for i in operand]
        elif isinstance(operand, tuple):
            entries = [self._scalar(scalar, is_dynamic()) for scalar in operand]
        else:
            return self._tensor(operand)
        return f"[{', '.join(map(str, entries))}]"

    def _tensor(self, source):
        if id(source) not in self._values:
            self._values[id(source)] = self._write(source)
        return self._values[id(source)]

    def _claim_last_size(self, value, array):
        claimed = re.sub(r"\?(?=x[a-z])", str(array.shape[-1]), value.type)
        return Value(self._define(f"tensor.cast {value} : {value.type} to {claimed}"), claimed)

    def _write(self, source):
        array, is_op = value_of(source), isinstance(source, Case)
        is_constant = is_op and not source.operands
        count = itertools.count()

        def is_dynamic():
            choice = self._choices.setdefault((id(source), next(count)), self._is_dynamic())
            return choice and not is_constant

        sizes = "".join("?x" if is_dynamic() else f"{size}x" for size in array.shape)
        mlir_type = f"tensor<{sizes}{element_type(array.dtype)}>"
        if not is_op:
            return self._argument(array, mlir_type)
        mlir_type = source.result_type or mlir_type
        operands = {name: self._operand(x, is_dynamic) for name, x in source.operands.items()}
        for name in source.static_last:
            operands[name] = self._claim_last_size(operands[name], value_of(source.operands[name]))
        return Value(self._define(source.text.format(result=mlir_type, **operands)), mlir_type)


def _compare(cases, program, devices, options):
    """Compares each device with the framework and with the first device."""
    first = None
    for device in devices:
        results = run(program.text, program.inputs, device, len(cases), options)
        for number, (case, result) in enumerate(zip(cases, results, strict=True)):
            try:
                if case.has_oracle:
                    assert_matches(result, case.expected, case.op_class)
                assert (result.dtype, result.shape) == (case.expected.dtype, case.expected.shape)
                if first:
                    assert_matches(result, first[number], case.op_class)
            except AssertionError as error:
                raise AssertionError(f"result {number} on {device}: {error}") from None
        first = first or results


def check(cases, is_dynamic, devices, options=()):
    """Runs the cases as one function. A failure shows one case alone, if that fails too."""
    choices = {}

    def describe_failure(some):
        program = Program(some, is_dynamic, choices)
        try:
            _compare(some, program, devices, options)
        except (AssertionError, RunError) as error:
            inputs = [x.item() if x.ndim == 0 else x.shape for x in program.inputs]
            return f"{error}\n{program.text}inputs: {inputs}"
        return None

    if failure := describe_failure(cases):
        alone = filter(None, (describe_failure([case]) for case in cases))
        raise AssertionError(next(alone, failure))
