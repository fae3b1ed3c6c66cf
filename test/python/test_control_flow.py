"""Branches and loops that are written in MLIR, against NumPy."""

import itertools

import numpy as np
import pytest
import tensor_opt
from flow_programs import REGISTERS, NumPy, for_random_programs, spell
from harness import assert_matches, run, run_error

T = "tensor<?xi32>"


class Mlir:
    """Spells a program of flow_programs with scf ops."""

    def __init__(self):
        self.lines = []
        self.names = (f"%v{number}" for number in itertools.count())

    def emit(self, text):
        name = next(self.names)
        self.lines.append(f"{name} = {text}")
        return name

    def forget(self, x, size):
        return self.emit(f"tensor.cast {x} : tensor<{size}xi32> to {T}")

    def size(self, x):
        return self.emit(f"tensor.dim {x}, %c0 : {T}")

    def last(self, x):
        return self.emit(f"arith.subi {self.size(x)}, %c1 : index")

    def take(self, x, start):
        return self.emit(f"tx.slice {x} [{start}] [1] [1] : {T} -> tensor<1xi32>")

    def remainder(self, x, divisor):
        first = self.emit(f"tensor.extract {x}[%c0] : {T}")
        divisor = self.emit(f"arith.constant {divisor} : i32")
        return self.emit(f"arith.remui {first}, {divisor} : i32")

    def constant(self, entries):
        text = f"tx.constant dense<{entries or ''}> : tensor<{len(entries)}xi32>"
        return self.forget(self.emit(text), len(entries))

    def reverse(self, x):
        return self.emit(f"tx.slice {x} [{self.last(x)}] [{self.size(x)}] [-1] : {T} -> {T}")

    def shrink(self, x):
        half = self.emit(f"arith.shrui {self.size(x)}, %c1 : index")
        rest = self.emit(f"arith.subi {self.size(x)}, {half} : index")
        return self.emit(f"tx.slice {x} [{half}] [{rest}] [1] : {T} -> {T}")

    def add(self, x, y):
        term = self.emit(f"tensor.from_elements {self.remainder(y, 5)} : tensor<i32>")
        term = self.emit(f"tx.broadcast {term} to [{self.size(x)}] axes [] : tensor<i32> -> {T}")
        return self.emit(f"tx.add {x}, {term} : {T}")

    def grow(self, x, y):
        return self.emit(f"tx.concat {x}, {self.take(y, 0)} axis 0 : {T}, tensor<1xi32> -> {T}")

    def update(self, x, y):
        item = self.take(y, self.last(y))
        return self.emit(f"tx.insert_slice {item} into {x} [0] [1] : tensor<1xi32> into {T} -> {T}")

    def finish(self, terminator, values, types):
        self.lines.append(f"{terminator} {', '.join(values)} : {', '.join(types)}")

    def branch(self, x, on_odd, on_even):
        odd = self.emit(f"arith.trunci {self.remainder(x, 2)} : i32 to i1")
        name, types = next(self.names), [T] * REGISTERS
        self.lines.append(f"{name}:{REGISTERS} = scf.if {odd} -> ({', '.join(types)}) {{")
        self.finish("scf.yield", on_odd(), types)
        self.lines.append("} else {")
        self.finish("scf.yield", on_even(), types)
        self.lines.append("}")
        return [f"{name}#{k}" for k in range(REGISTERS)]

    def loop(self, x, registers, body, counted):
        count = self.emit(f"arith.index_cast {self.remainder(x, 4)} : i32 to index")
        initial = [*registers, self.constant([])] + ([] if counted else ["%c0"])
        types = [T] * (REGISTERS + 1) + ([] if counted else ["index"])
        name, index = next(self.names), next(self.names)
        arguments = [next(self.names) for _ in initial]
        pairs = ", ".join(f"{a} = {b}" for a, b in zip(arguments, initial, strict=True))
        head, signature = f"{name}:{len(types)} =", f"({', '.join(types)})"
        if counted:
            bounds = f"{index} = %c0 to {count} step %c1"
            self.lines.append(f"{head} scf.for {bounds} iter_args({pairs}) -> {signature} {{")
        else:
            self.lines.append(f"{head} scf.while ({pairs}) : {signature} -> {signature} {{")
            more = self.emit(f"arith.cmpi slt, {arguments[-1]}, {count} : index")
            self.finish(f"scf.condition({more})", arguments, types)
            typed = ", ".join(f"{a}: {t}" for a, t in zip(arguments, types, strict=True))
            self.lines.append(f"}} do {{ ^body({typed}):")
        results = body(arguments[:REGISTERS])
        results.append(self.grow(arguments[REGISTERS], results[0]))
        if not counted:
            results.append(self.emit(f"arith.addi {arguments[-1]}, %c1 : index"))
        self.finish("scf.yield", results, types)
        self.lines.append("}")
        return [f"{name}#{k}" for k in range(REGISTERS)], f"{name}#{REGISTERS}"

    def function(self, program):
        types = [T] * REGISTERS
        self.lines = [
            f"func.func @main(%x: tensor<3xi32>, %y: {T}, %z: {T}) -> ({', '.join(types)}) {{",
            "%c0 = arith.constant 0 : index",
            "%c1 = arith.constant 1 : index",
        ]
        self.finish("return", spell(self, program, [self.forget("%x", 3), "%y", "%z"]), types)
        return "\n".join([*self.lines, "}"])


@pytest.mark.spread(24)
def test_random_programs(request, devices):
    @for_random_programs(request.config, 40)
    def check(program, sets):
        module = tensor_opt.Module.parse(Mlir().function(program))
        models = [tensor_opt.compile(module, device) for device in devices]
        for passes in ("canonicalize,loop-invariant-code-motion,cse", "tx-simplify"):
            models.append(tensor_opt.compile(module.run_passes(passes), "interpreter"))
        for inputs in sets:
            originals = [array.copy() for array in inputs]
            expected = spell(NumPy(), program, originals)
            for model in models:
                found = model(*inputs)
                for actual, wanted in zip([*found, *inputs], expected + originals, strict=True):
                    assert_matches(actual, wanted)
                for first, second in itertools.combinations([*found, *inputs], 2):
                    assert not np.shares_memory(first, second)

    check()


def test_choice_between_tensors_of_unequal_size(device):
    text = """func.func @main(%c: i1, %x: tensor<?xui8>, %y: tensor<?xui8>) -> tensor<?xui8> {
      %r = scf.if %c -> tensor<?xui8> {
        scf.yield %x : tensor<?xui8>
      } else {
        scf.yield %y : tensor<?xui8>
      }
      %s = tx.add %r, %r : tensor<?xui8>
      return %s : tensor<?xui8>
    }"""
    x, y = np.arange(3, dtype=np.uint8), np.arange(200, dtype=np.uint8)
    assert_matches(run(text, [True, x, y], device)[0], x + x)
    assert_matches(run(text, [False, x, y], device)[0], y + y)


@pytest.mark.parametrize("case", [0, 2, 5])
def test_switch(case, device):
    text = """func.func @main(%k: index, %x: tensor<?xf32>) -> tensor<?xf32> {
      %r = scf.index_switch %k -> tensor<?xf32>
      case 0 {
        scf.yield %x : tensor<?xf32>
      }
      case 2 {
        %y = tx.tile %x [2] : tensor<?xf32> -> tensor<?xf32>
        scf.yield %y : tensor<?xf32>
      }
      default {
        %y = tx.mul %x, %x : tensor<?xf32>
        scf.yield %y : tensor<?xf32>
      }
      return %r : tensor<?xf32>
    }"""
    x = np.arange(50, dtype=np.float32)
    expected = {0: x, 2: np.tile(x, 2)}.get(case, x * x)
    assert_matches(run(text, [np.int64(case), x], device)[0], expected)


def test_work_before_the_condition(device):
    """The loop's two regions take different values."""
    text = """func.func @main(%x: tensor<?x?xf32>, %limit: index) -> (index, tensor<?x?xf32>) {
      %c0 = arith.constant 0 : index
      %n, %r = scf.while (%a = %x) : (tensor<?x?xf32>) -> (index, tensor<?x?xf32>) {
        %b = tx.transpose %a [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
        %rows = tensor.dim %b, %c0 : tensor<?x?xf32>
        %more = arith.cmpi slt, %rows, %limit : index
        scf.condition(%more) %rows, %b : index, tensor<?x?xf32>
      } do {
      ^body(%rows: index, %b: tensor<?x?xf32>):
        %c = tx.pad %b reflect low [1, 0] high [%rows, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
        scf.yield %c : tensor<?x?xf32>
      }
      return %n, %r : index, tensor<?x?xf32>
    }"""
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    expected = x.T
    while len(expected) < 300:
        expected = np.pad(expected, [(1, len(expected)), (0, 0)], "reflect").T
    rows, found = run(text, [x, np.int64(300)], device, outputs=2)
    assert rows == len(expected)
    assert_matches(found, expected)


def test_a_check_fails_in_the_iteration_that_breaks_it(device):
    text = """func.func @main(%x: tensor<?xf32>, %n: index) -> tensor<1xf32> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = tx.constant dense<0.0> : tensor<1xf32>
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<1xf32> {
        %item = tx.slice %x [%i] [1] [1] : tensor<?xf32> -> tensor<1xf32> loc("item")
        %next = tx.add %sum, %item : tensor<1xf32>
        scf.yield %next : tensor<1xf32>
      }
      return %r : tensor<1xf32>
    }"""
    x = np.arange(5, dtype=np.float32)
    assert_matches(run(text, [x, np.int64(5)], device)[0], x.sum(keepdims=True))
    assert_matches(run(text, [x[:0], np.int64(0)], device)[0], np.zeros(1, np.float32))
    message = run_error(text, [x, np.int64(9)], device)
    assert "tx.slice at node 'item'" in message and "5" in message and "9" not in message


def test_an_unused_loop_keeps_its_assertion(device):
    text = """func.func @main(%n: index) -> index {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      scf.for %i = %c0 to %n step %c1 {
        %ok = arith.cmpi ne, %i, %c3 : index
        tx.assert %ok, "reached {}"(%i)
      }
      return %n : index
    }"""
    assert run(text, [np.int64(3)], device)[0] == 3
    assert run_error(text, [np.int64(7)], device).endswith("reached 3")


def count_iterations(kind):
    return f"""func.func @main(%begin: i8, %end: i8, %step: i8) -> i8 {{
      %zero = arith.constant 0 : i8
      %one = arith.constant 1 : i8
      %n = scf.for {kind} %i = %begin to %end step %step iter_args(%k = %zero) -> i8 : i8 {{
        %next = arith.addi %k, %one : i8
        scf.yield %next : i8
      }}
      return %n : i8
    }}"""


@pytest.mark.parametrize(
    ("kind", "bounds"), [("", (-100, 100, 7)), ("", (5, -5, 1)), ("unsigned", (100, 200, 7))]
)
def test_bounds_of_a_counted_loop(kind, bounds, device):
    inputs = list(np.array(bounds).astype(np.int8))
    assert run(count_iterations(kind), inputs, device)[0] == len(range(*bounds))


def test_the_interpreter_refuses_a_step_of_zero():
    message = run_error(count_iterations(""), list(np.int8([0, 5, 0])), "interpreter")
    assert message.endswith("step 0 is not positive")
