"""Models of any depth and length, in each format.

Protobuf's own library refuses deep messages and is slow on long ones, so this writes the bytes.
Each model has the input `x`, of two floats.
"""

import itertools
import json
import resource

MAX_RANK, MAX_NESTING, MAX_SYNTAX_DEPTH = 32, 64, 512
MAX_NODES, MAX_OPS, MAX_PIXELS = 250_000, 2_000_000, 2**28
PAIR = "tensor<2xf32>"


def cap(seconds=10, gigabytes=2):
    """A `preexec_fn`. It counts the CPU's time, which a busy machine does not stretch."""

    def apply():
        resource.setrlimit(resource.RLIMIT_AS, (gigabytes << 30, gigabytes << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    return apply


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, *values):
    """One field for each integer, string or encoded message."""

    def encode(value):
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        value = value.encode() if isinstance(value, str) else value
        return varint(number << 3 | 2) + varint(len(value)) + value

    return b"".join(map(encode, values))


class Onnx:
    suffix = ".onnx"
    OPSETS = field(2, 19), field(1, "local") + field(2, 1)

    @staticmethod
    def node(op, inputs, output, **graphs):
        domain, _, op = op.rpartition(".")
        attributes = [field(1, name) + field(6, g) + field(20, 5) for name, g in graphs.items()]
        head = field(1, *inputs) + field(2, output) + field(4, op) + field(7, domain)
        return head + field(5, *attributes)

    @staticmethod
    def graph(nodes, output):
        return field(1, *nodes) + field(12, field(1, output))

    @classmethod
    def model(cls, nodes, output, functions=(), shape=(2,)):
        sizes = field(1, *(field(1, size) for size in shape))
        x = field(1, "x") + field(2, field(1, field(1, 1) + field(2, sizes)))
        graph = cls.graph(nodes, output) + field(11, x)
        return field(1, 10) + field(8, *cls.OPSETS) + field(7, graph) + field(25, *functions)

    @classmethod
    def chain(cls, count, op="Neg", shape=(2,)):
        nodes = [cls.node(op, [f"v{k - 1}" if k else "x"], f"v{k}") for k in range(count)]
        return cls.model(nodes, f"v{count - 1}", shape=shape)

    @classmethod
    def calls(cls, depth, fan=1):
        """Each function but the last, which negates, calls the next one `fan` times."""
        functions = []
        for k in range(depth):
            op, count = (f"local.F{k + 1}", fan) if k + 1 < depth else ("Neg", 1)
            nodes = [cls.node(op, [f"v{j}"], f"v{j + 1}") for j in range(count)]
            head = field(1, f"F{k}") + field(4, "v0") + field(5, f"v{count}") + field(10, "local")
            functions.append(head + field(7, *nodes) + field(9, *cls.OPSETS))
        return cls.model([cls.node("local.F0", ["x"], "y")], "y", functions)

    @classmethod
    def branches(cls, depth):
        """-x if the sum of x is positive, which each level asks again, and otherwise x."""
        node = cls.node("Neg", ["x"], "y0")
        for k in range(depth):
            node = cls.node(
                "If",
                ["c"],
                f"y{k + 1}",
                then_branch=cls.graph([node], f"y{k}"),
                else_branch=cls.graph([cls.node("Identity", ["x"], "same")], "same"),
            )
        total = cls.node("ReduceSum", ["x"], "sum")
        tests = [total, cls.node("Neg", ["sum"], "minus"), cls.node("Less", ["minus", "sum"], "c")]
        return cls.model([*tests, node], f"y{depth}")


class GraphDef:
    suffix = ".pb"

    @staticmethod
    def node(name, op, *inputs, **attributes):
        entries = [field(1, key) + field(2, value) for key, value in attributes.items()]
        return field(1, name) + field(2, op) + field(3, *inputs) + field(5, *entries)

    @staticmethod
    def shape(sizes):
        return field(2, *(field(1, size) for size in sizes))

    @classmethod
    def model(cls, nodes, functions=(), shape=(2,)):
        x = cls.node("x", "Placeholder", dtype=field(6, 1), shape=field(7, cls.shape(shape)))
        return field(1, x, *nodes) + field(2, field(1, *functions))

    @classmethod
    def chain(cls, count, op="Neg", shape=(2,)):
        """The placeholder is one more node."""
        nodes = [cls.node(f"v{k}", op, f"v{k - 1}" if k else "x") for k in range(count)]
        return cls.model(nodes, shape=shape)

    @classmethod
    def calls(cls, depth, fan=1):
        def call(name, k, edge):
            return cls.node(name, "PartitionedCall", edge, f=field(10, field(1, f"F{k}")))

        functions = []
        for k in range(depth):
            edges = ["v", *(f"n{j}:output:0" for j in range(fan))]
            nodes = [call(f"n{j}", k + 1, edges[j]) for j in range(fan)]
            if k + 1 == depth:
                nodes, edges = [cls.node("n", "Neg", "v")], ["n:y:0"]
            signature = field(1, f"F{k}") + field(2, field(1, "v")) + field(3, field(1, "w"))
            returned = field(1, "w") + field(2, edges[-1])
            functions.append(field(1, signature) + field(3, *nodes) + field(4, returned))
        return cls.model([call("y", 0, "x")], functions)


class Mlir:
    suffix = ".mlir"

    @staticmethod
    def function(name, lines, result, type_=PAIR):
        body = "\n".join([*lines, f"return {result} : {type_}"])
        return f"func.func {name}(%x: {type_}) -> {type_} {{\n{body}\n}}\n".encode()

    @classmethod
    def chain(cls, count, op="neg", shape=(2,)):
        type_ = "tensor<" + "".join(f"{size}x" for size in shape) + "f32>"
        lines = [f"%v{k} = tx.{op} {f'%v{k - 1}' if k else '%x'} : {type_}" for k in range(count)]
        return cls.function("@main", lines, f"%v{count - 1}", type_)

    @classmethod
    def calls(cls, depth, fan=1, last=f"tx.neg %x : {PAIR}"):
        text = cls.function(f"private @f{depth}", [f"%y = {last}"], "%y")
        for k in range(depth):
            values = ["%x", *(f"%v{j}" for j in range(fan if k else 1))]
            lines = [
                f"{result} = call @f{k + 1}({value}) : ({PAIR}) -> {PAIR}"
                for value, result in itertools.pairwise(values)
            ]
            text += cls.function(f"private @f{k}" if k else "@main", lines, values[-1])
        return text

    @classmethod
    def branches(cls, depth):
        lines = [
            "%i = arith.constant 0 : index",
            "%zero = arith.constant 0.0 : f32",
            f"%first = tensor.extract %x[%i] : {PAIR}",
            "%c = arith.cmpf ogt, %first, %zero : f32",
            *(f"%y{k} = scf.if %c -> {PAIR} {{" for k in range(depth)),
            f"%y{depth} = tx.neg %x : {PAIR}",
            *(
                f"scf.yield %y{k} : {PAIR} }} else {{ scf.yield %x : {PAIR} }}"
                for k in range(depth, 0, -1)
            ),
        ]
        return cls.function("@main", lines, "%y0")


def torch_branches(depth):
    """The JSON of `depth` nested `torch.cond`s that give x."""
    traced = {"type": "f32", "shape": [2]}
    inputs = [{"name": "c", "type": "i1", "shape": []}, {"name": "x", **traced}]
    graph = plain = {"inputs": inputs, "nodes": [], "outputs": [{"node": "x"}]}
    for _ in range(depth):
        arguments = {"pred": {"node": "c"}, "operands": [{"node": "c"}, {"node": "x"}]}
        arguments |= {"true_graph": graph, "false_graph": plain}
        node = {"name": "y", "op": "higher_order.cond", "args": arguments, "results": [traced]}
        graph = {"inputs": inputs, "nodes": [node], "outputs": [{"node": "y"}]}
    return json.dumps(graph)
