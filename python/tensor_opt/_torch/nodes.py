"""Writes the nodes of an FX graph, with their arguments by name and their results' types."""

import operator
from typing import Any

import torch
from torch import fx
from torch._ops import HigherOrderOperator, OpOverload
from torch.fx.experimental.symbolic_shapes import statically_known_true

Json = dict[str, Any]

ELEMENT_TYPES = {
    torch.bool: "i1",
    torch.int8: "i8",
    torch.int16: "i16",
    torch.int32: "i32",
    torch.int64: "i64",
    torch.uint8: "ui8",
    torch.uint16: "ui16",
    torch.uint32: "ui32",
    torch.uint64: "ui64",
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
}
NUMBER_TYPES: dict[type, torch.dtype] = {
    bool: torch.bool,
    int: torch.int64,
    float: torch.float64,
    torch.SymBool: torch.bool,
    torch.SymInt: torch.int64,
    torch.SymFloat: torch.float64,
}
# These say where or how a result is stored, which its type covers, or concern only gradients.
STORAGE_ARGUMENTS = {
    *("dtype", "layout", "device", "pin_memory", "memory_format", "non_blocking", "copy"),
    *("implicit", "requires_grad", "sparse_grad", "scale_grad_by_freq", "sparse", "padding_idx"),
}
# Python's operators and the higher-order ops have no schema to name their arguments.
POSITIONAL_NAMES = {
    "higher_order.cond": ("pred", "true_graph", "false_graph", "operands"),
    "higher_order.while_loop": ("cond_graph", "body_graph", "carried", "operands"),
    "torch.sym_ite": ("condition", "self", "other"),
    "builtins.round": ("self", "decimals"),
}
NMS = "torchvision.nms"
COMPARISONS = {"eq", "ne", "lt", "le", "gt", "ge"}


def op_name(target: object) -> str:
    """The name under which the importer knows an op, in all its overloads."""
    if isinstance(target, OpOverload):
        return str(target.overloadpacket)
    if isinstance(target, HigherOrderOperator):
        return f"higher_order.{target.__name__}"
    module = getattr(target, "__module__", None) or "python"
    return f"{module.lstrip('_')}.{getattr(target, '__name__', target)}"


def example(argument: object) -> Any:
    """What an argument was when the graph was traced."""
    return argument.meta.get("val") if isinstance(argument, fx.Node) else argument


def describe(value: object) -> Json:
    """The element type and sizes of a traced value. An unsupported type has PyTorch's name."""
    if isinstance(value, torch.Tensor):
        if value.layout != torch.strided or value.is_nested:
            return {"type": "nested" if value.is_nested else str(value.layout), "shape": []}
        element = ELEMENT_TYPES.get(value.dtype, str(value.dtype))
        return {"type": element, "shape": [_describe_size(size) for size in value.shape]}
    if type(value) not in NUMBER_TYPES:
        return {"type": type(value).__name__, "shape": []}
    symbol = {"symbol": str(value)} if isinstance(value, torch.SymInt) else {}
    return {"type": ELEMENT_TYPES[NUMBER_TYPES[type(value)]], "shape": [], **symbol}


def _describe_size(size: int | torch.SymInt) -> int | str:
    if isinstance(size, int):
        return size
    return int(size.node.expr) if size.node.expr.is_number else str(size)


def _bind(node: fx.Node) -> dict[str, Any]:
    """A node's arguments by name, defaults included. A first one named `input` becomes `self`."""
    if not isinstance(node.target, OpOverload):
        names = POSITIONAL_NAMES.get(op_name(node.target), ("self", "other"))
        named = {names[i] if i < len(names) else str(i): arg for i, arg in enumerate(node.args)}
        return {**named, **node.kwargs}
    bound = {}
    formals: list[Any] = node.target._schema.arguments
    for position, formal in enumerate(formals):
        value: Any = node.kwargs.get(formal.name, formal.default_value)
        if position < len(node.args):
            value = node.args[position]
        if formal.N and isinstance(value, int):
            value = [value] * formal.N
        if formal.name not in STORAGE_ARGUMENTS:
            bound["self" if (position, formal.name) == (0, "input") else formal.name] = value
    return bound


def _promote(*operands: object) -> str:
    """The type in which ATen compares two operands."""

    def stand_in(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return torch.empty([0] * min(value.dim(), 1), dtype=value.dtype, device="meta")
        return {torch.bool: False, torch.int64: 0}.get(
            NUMBER_TYPES.get(type(value), torch.float64), 0.0
        )

    promoted = torch.result_type(*(stand_in(example(operand)) for operand in operands))
    return ELEMENT_TYPES.get(promoted, str(promoted))


def _memory_order(tensor: torch.Tensor) -> list[int] | None:
    """The axes from the outermost to the innermost, if the elements lie without gap or overlap."""
    left = [axis for axis, size in enumerate(tensor.shape) if _describe_size(size) != 1]
    order, step = [axis for axis in range(tensor.dim()) if axis not in left], 1
    while left:
        inner = [axis for axis in left if statically_known_true(tensor.stride(axis) == step)]
        if not inner:
            return None
        left.remove(inner[-1])
        order.insert(0, inner[-1])
        step *= tensor.shape[inner[-1]]
    return order


def _implied_arguments(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """What a few ops read from their operands besides the values."""
    source = example(arguments.get("self"))
    if name.removeprefix("aten.") in COMPARISONS:
        return {"promoted": _promote(arguments["self"], arguments["other"])}
    if name == "aten.squeeze":
        return {"unit_axes": [a for a, n in enumerate(source.shape) if _describe_size(n) == 1]}
    if name in ("aten.as_strided", "aten.as_strided_scatter"):
        offset = _describe_size(source.storage_offset())
        known = offset if isinstance(offset, int) else None
        return {"memory_order": _memory_order(source), "own_offset": known}
    if name in ("aten.upsample_nearest2d", "aten.upsample_nearest3d"):
        return {"channels_last": statically_known_true(source.stride(1) == 1)}
    return {}


def _is_false_bound(node: fx.Node) -> bool:
    """Whether this asserts that `nms` keeps two boxes or more, as torchvision tells export."""
    test: Any = node.args[0] if op_name(node.target) == "aten._assert_scalar" else None
    if getattr(test, "target", None) is not operator.ge or test.args[1] != 2:
        return False
    count = str(example(test.args[0]))
    kept = (example(each) for each in node.graph.nodes if op_name(each.target) == NMS)
    return any(str(indices.shape[0]) == count for indices in kept)


def _find_layout_checks(graph: fx.Graph) -> set[fx.Node]:
    """The nodes that only assert something of strides and offsets, as after `x[:n.item()]`."""
    used: set[fx.Node] = set()
    for node in reversed(graph.nodes):
        makes_tensor = isinstance(example(node), torch.Tensor | list | tuple)
        if node.op == "output" or makes_tensor or not used.isdisjoint(node.users):
            used.add(node)
    found: set[fx.Node] = set()
    for node in graph.nodes:
        reads_layout = op_name(node.target) in ("aten.sym_storage_offset", "aten.sym_stride")
        if node not in used and (reads_layout or not found.isdisjoint(node.all_input_nodes)):
            found.add(node)
    return found


class Writer:
    """Collects the nodes of one graph. Its subgraphs share `constants`."""

    def __init__(self, constants: list[torch.Tensor]) -> None:
        self.constants = constants
        self.nodes: list[Json] = []
        # What stands for the nodes that are not written: subgraphs, and picks from a tuple.
        self._inlined: dict[fx.Node, Json] = {}

    def encode(self, value: object) -> Any:
        if isinstance(value, fx.Node):
            return self._inlined.get(value, {"node": value.name})
        if isinstance(value, list | tuple):
            return [self.encode(entry) for entry in value]
        if isinstance(value, float):
            return {"float": repr(value)}
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, int) and -(2**63) <= value < 2**63:
            return value
        return {"unsupported": repr(value)}

    def add(self, name: str, op: str, arguments: Json, results: list[Json]) -> Json:
        """Adds a node whose arguments are encoded, and returns a reference to it."""
        self.nodes.append({"name": name, "op": op, "args": arguments, "results": results})
        return {"node": name}

    def add_constant(self, node: fx.Node, value: object) -> None:
        result = describe(value)
        self.add(node.name, "constant", {"position": len(self.constants)}, [result])
        if isinstance(value, torch.Tensor) and result["type"] in ELEMENT_TYPES.values():
            self.constants.append(value.detach().cpu().resolve_neg().contiguous())

    def add_nodes(self, module: fx.GraphModule) -> None:
        """Adds all but the placeholders and the output."""
        skipped = _find_layout_checks(module.graph)
        for node in module.graph.nodes:
            if node.op in ("placeholder", "output") or node in skipped or _is_false_bound(node):
                continue
            if node.op == "get_attr":
                self._add_attribute(node, operator.attrgetter(node.target)(module))
            elif node.target is operator.getitem:
                self._inlined[node] = {**self.encode(node.args[0]), "result": node.args[1]}
            else:
                self._add_call(node)

    def _add_attribute(self, node: fx.Node, value: object) -> None:
        if not isinstance(value, fx.GraphModule):
            self.add_constant(node, value)
            return
        inner = Writer(self.constants)
        inner.add_nodes(value)
        returned = value.graph.output_node().args[0]
        self._inlined[node] = {
            "inputs": [{"name": each.name} for each in value.graph.find_nodes(op="placeholder")],
            "nodes": inner.nodes,
            "outputs": inner.encode(returned if isinstance(returned, list | tuple) else [returned]),
        }

    def _add_call(self, node: fx.Node) -> None:
        name, arguments, value = op_name(node.target), _bind(node), example(node)
        if isinstance(node.target, OpOverload) and node.target._schema.is_mutable:
            # `prepare` leaves only those in-place ops whose change nothing else can see.
            name = name.removesuffix("_")
        arguments |= _implied_arguments(name, arguments)
        results = value if isinstance(value, list | tuple) else [] if value is None else [value]
        encoded = {key: self.encode(argument) for key, argument in arguments.items()}
        self.add(node.name, name, encoded, [describe(result) for result in results])
        if isinstance(node.target, OpOverload):
            self.nodes[-1]["overload"] = str(node.target)
