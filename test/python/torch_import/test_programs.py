"""What surrounds the ops: signatures, mutation, control flow, size guards and refusals."""

import io
import json
import operator
import re

import numpy as np
import pytest
import tensor_opt
import torch
import torch.nn.functional as F
from support import FOLDER
from tensor_opt import Error
from tensor_opt._model import compile_torch_graph
from tensor_opt._torch.export import serialize, serialize_graph
from tensor_opt._torch.nodes import op_name
from tensor_opt._torch.prepare import prepare
from torch.export import Dim
from torch.fx.experimental.proxy_tensor import make_fx

from torch_import.program import OPS, assert_same, export, ops_of


def interpret(program):
    return tensor_opt.compile(program, "interpreter")


def refusal(function, *inputs):
    with pytest.raises(Error) as caught:
        interpret(export(function, *inputs))
    return str(caught.value)


class Stateful(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(3, 2)
        self.dropout = torch.nn.Dropout()
        self.register_buffer("saved", torch.rand(2, 2).t())
        self.register_buffer("unsaved", torch.rand(2), persistent=False)
        self.plain = torch.rand(2)

    def forward(self, x, count, pair, *, shift, mode="twice"):
        y = self.dropout(self.linear(x)) @ self.saved + self.unsaved * self.plain
        y = y * count + torch.tensor([1.0, 2.0]) if mode == "twice" else y
        return {"y": y + shift, "rest": (pair[1] - pair[0], None, 3, x)}


@pytest.mark.parametrize("strict", [False, True])
def test_signature(supports, strict):
    module = Stateful().eval()
    x, first, second, shift = torch.rand(4, 3), *torch.rand(3, 2)
    arguments, keywords = (x, 2, [first, second]), {"shift": shift, "mode": "twice"}
    program = torch.export.export(module, arguments, keywords, strict=strict)
    model = interpret(program)
    supports("pytorch", *ops_of(program))
    assert [info.name for info in model.inputs] == ["x", "pair_0", "pair_1", "shift"]
    assert_same(model(x, first, second, shift), module(*arguments, **keywords), "aten")
    assert_same(model(x, 2, first, second, shift, "twice"), model(x, first, second, shift))


def test_built_in_arguments():
    def run(x, count, nothing, y):
        return x * count + y

    x, y = torch.rand(2, 2)
    program = export(run, x.clone(), 3, None, y.clone())
    model = interpret(program)
    assert_same(model(x, 3, None, y), run(x, 3, None, y))
    bound = tensor_opt.compile(program, "interpreter", bindings={"inputs_0": x})
    assert_same(bound(3, None, y), run(x, 3, None, y))
    for arguments, message in [
        ((x, 4, None, y), "'inputs_1' is 4, but the program was exported for 3"),
        ((x, 3.0, None, y), "'inputs_1' is 3.0, but"),
        ((x, 3, y, y), "'inputs_2' is Tensor, but the program was exported for None"),
        ((x, 3, y), "expected 2 inputs"),
    ]:
        with pytest.raises(Error, match=message):
            model(*arguments)


def test_integer_input(compiled):
    program = compiled(lambda x, n: x.repeat(n) + n, torch.rand(2), 3, dynamic=[None, Dim.DYNAMIC])
    for count in (5, 1):
        program.check(torch.rand(2), count)


@pytest.mark.parametrize("batch", [Dim.AUTO, Dim.DYNAMIC], ids=["auto", "dynamic"])
def test_a_batch_of_one_or_none(compiled, batch):
    def run(x):
        y = x.clone()
        y[:, 0] = x[:, 1]
        return y, x[:2] * 2, x[1:] + x[:-1], x.t().flatten(), x + x.flip(0)

    program = compiled(run, torch.rand(4, 3), dynamic=[{0: batch}])
    for size in (0, 1):
        program.check(torch.rand(size, 3))


def test_errors_name_the_node():
    program = export(lambda x, i: x[i], torch.rand(3), torch.tensor([0]))
    with pytest.raises(Error, match=r"'?index'?.*7"):
        interpret(program)(torch.rand(3), torch.tensor([7]))


def through_views(x):
    y = x.clone()
    row, column = y[1], y.t()[2]
    row.mul_(2)
    column += 1
    y[:, ::2] = y[:, 1::2].flip(0)
    y.view(-1)[3:5].fill_(7)
    y.unbind(0)[0].clamp_(0.2, 0.8)
    y[y > 2] = -1
    y.split(2, 1)[1].zero_()
    y.diagonal(1).add_(3)
    y.fill_diagonal_(9)
    return y, row, column


def through_undeclared_aliases(x):
    y = x + 1
    F.dropout(y, training=False).add_(1)
    y.contiguous().type_as(x).neg_()
    y.reshape(-1).relu_()
    return y


def keeping_the_type(x):
    return x.half().add_(x), (x * 9).int().copy_(x[0] * 5), torch.add(x, x, out=torch.empty_like(x))


@pytest.mark.parametrize("function", [through_views, through_undeclared_aliases, keeping_the_type])
def test_mutation(compiled, function):
    compiled(function, torch.rand(3, 4)).check()


def test_private_mutation_is_not_traced_again(compiled):
    def chain(x):
        return (x * 2).sub_(1).abs_().unsqueeze_(0).clamp_(max=0.5), (x * 9).floor_().logical_not_()

    program = compiled(chain, torch.rand(3))
    assert prepare(program.program) is program.program
    program.check()


def test_private_mutation_reads_types_and_sizes(compiled):
    def run(x):
        return (x + 0).eq_(0.1), (x + 0).gt_(0.1), (x[None] + 1).squeeze_(0)

    compiled(run, torch.tensor([0.1, 0.2])).check()


def test_resampling_survives_functionalization():
    def run(x, theta):
        y = F.interpolate(x, (6, 6), mode="bicubic").roll(1, 2)
        y[..., 0] = 0
        return F.grid_sample(y, F.affine_grid(theta, [1, 1, 4, 4], False), align_corners=False)

    graph = json.loads(serialize(export(run, torch.rand(1, 1, 4, 4), torch.rand(1, 2, 3)))[0])
    kept = {"upsample_bicubic2d", "roll", "affine_grid_generator", "grid_sampler"}
    assert kept <= {node["op"].removeprefix("aten.") for node in graph["nodes"]}


def test_sibling_ops(compiled):
    """Those that no OpInfo reaches as it is exported."""
    aten = torch.ops.aten

    def run(x, i):
        image = x[None, None]
        return (
            aten.alias(aten._unsafe_view(x, [-1])),
            aten._to_copy(x, dtype=torch.float64).type_as(x),
            aten.reflection_pad2d(image, [2, -1, 1, 0]),
            aten.replication_pad2d(image, [-1, 5, 4, 0]),
            aten.reflection_pad1d(x, [1, 2]),
            aten.replication_pad1d(x, [1, 2]),
            aten._unique(i, return_inverse=True),
            aten._unsafe_index_put(x, [i], x[0], True),
            aten._softmax(x, 0, False),
            aten._log_softmax(x, 1, False),
            aten.upsample_bicubic2d(image, [4, 9], False, 1.4, 2.3),
            aten.upsample_nearest2d(image, [4, 9], 1.4, 2.3),
            aten._adaptive_avg_pool2d(image, [2, 3]),
            aten._local_scalar_dense(i[0]),
            aten.native_dropout(x, 0.5, False),
            F.dropout2d(image, training=False),
            aten.alpha_dropout(aten.feature_alpha_dropout(x, 0.5, False), 0.5, False),
            aten.reflection_pad3d(image, [1, 2, 2, 0, 0, 0]),
            aten.replication_pad3d(image, [1, 2, 2, 0, 1, 0]),
            aten._adaptive_avg_pool3d(image, [2, 2, 3]),
            torch.empty_strided((2, 3), (1, 2)).copy_(x[0, :3]),
            torch.empty_permuted((2, 3), (1, 0)).zero_(),
            torch.concat([x, x]).clip(0.2, 0.7).view(torch.int32),
            torch.nonzero(x > 0.5, as_tuple=True),
            (i << 2) ^ (i >> 1) | i & 1,
            [e.fill_(2) for e in (torch.empty(2), torch.empty_like(x), x.new_empty(3))],
        )

    compiled(run, torch.rand(3, 4), torch.tensor([2, 0, 2])).check(op_class="aten")


def test_ops_that_export_does_not_write(device, supports):
    """Other tracers do, so each is put into a graph by hand."""
    aten = torch.ops.aten
    x = torch.tensor([[2.5]])
    calls = [
        (aten.is_nonzero.default, x),
        (aten.lift_fresh.default, x),
        (aten.sym_numel.default, torch.rand(2, 3)),
        (abs, -3),
        (operator.lshift, -3, 2),
        (operator.rshift, -7, 1),
        (operator.pos, -3),
        (torch.sym_int, -2.5),
    ]
    graph = torch.fx.Graph()
    inputs = [graph.placeholder(f"input_{i}") for i in range(len(calls))]
    results = []
    for node, (op, first, *rest) in zip(inputs, calls, strict=True):
        results.append(graph.call_function(op, (node, *rest)))
        node.meta["val"], results[-1].meta["val"] = first, op(first, *rest)
    count = inputs[3]
    checks = aten.sym_constrain_range.default, aten.sym_constrain_range_for_size.default
    graph.call_function(checks[0], (count,), {"min": -5})
    graph.call_function(checks[1], (results[3],), {"max": 4})
    graph.output(results)
    supports("pytorch", *map(op_name, [*checks, *(call[0] for call in calls)]))

    model = compile_torch_graph(*serialize_graph(torch.fx.GraphModule({}, graph)), device)
    values = [call[1] for call in calls]
    assert_same(model(*values), [node.meta["val"] for node in results])
    for wrong, message in (-6, "-6 is less than -5"), (5, "5 is greater than 4"):
        with pytest.raises(Error, match=message):
            model(*values[:3], wrong, *values[4:])


def test_every_op_is_in_the_support_table():
    assert set(re.findall(r"^\| `(.+?)`", (FOLDER / "pytorch.md").read_text(), re.M)) == OPS


def test_ops_that_pytorch_decomposes(compiled):
    def run(x):
        with torch.no_grad():
            y = torch.lerp(x, x.mT.fliplr(), 0.25)
        return torch.einsum("ij,kj->ik", y, x), F.normalize(x), F.softplus(x), torch.eye(3) * x

    compiled(run, torch.rand(3, 3)).check(op_class="aten")


def test_changed_inputs_and_buffers_are_refused():
    assert "changes 'inputs_0' in place" in refusal(lambda x: x[0].add_(1), torch.rand(2, 2))

    class Counting(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("calls", torch.zeros(()))

        def forward(self, x):
            return x + self.calls.add_(1)

    assert "changes 'function.calls' in place" in refusal(Counting(), torch.rand(2))


def test_one_message_lists_all_that_is_unsupported():
    def run(x):
        y = F.dropout(torch.lgamma(x), training=True)
        return torch.rand(2), y[:, ::2].as_strided((2,), (1,)), y.view(torch.int16), x.cfloat()

    message = refusal(run, torch.rand(4, 4))
    for part in (
        "op aten.lgamma.default: node 'lgamma'",
        "op aten.rand.default: node 'rand'",
        "with train=True",
        "an operand that is not dense in memory: node 'as_strided'",
        "a type of another width: node 'view'",
        "type torch.complex64",
    ):
        assert part in message


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8], ids=str)
def test_a_number_that_overflows_is_refused(compiled, dtype):
    """Export lets it pass, although eager PyTorch does not."""
    uses = [
        lambda x, n: x.clamp(max=n),
        lambda x, n: x.masked_fill(x > 1, n),
        lambda x, n: torch.where(x > 1, x, n),
        lambda x, n: F.pad(x, (1, 0), value=n),
        torch.full_like,
    ]
    x, least, most = torch.arange(4, dtype=dtype), torch.iinfo(dtype).min, torch.iinfo(dtype).max
    compiled(lambda x: [use(x, n) for use in uses for n in (least, most)], x).check()
    for use in uses:
        assert f"is {most + 1}, which overflows" in refusal(use, x, most + 1)


def test_as_strided_follows_the_traced_layout(compiled):
    def run(x):
        return (x.permute(2, 0, 1) + 1).as_strided((3, 4), (5, 2), 1), x[1].as_strided((2,), (3,))

    compiled(run, torch.rand(2, 3, 4)).check()
    outside = export(lambda x: x[1].as_strided((2,), (1,), 0), torch.rand(2, 3))
    with pytest.raises(Error, match="as_strided"):
        interpret(outside)(torch.rand(2, 3))


def test_cond(compiled):
    def run(x, y):
        def inner(x, y):
            return torch.cond(x.shape[0] > 3, lambda v: v + 1, lambda v: v * 2, (x,)), y.sum()

        return torch.cond(y.sum() > 0, inner, lambda x, y: (x.flip(0)[1:] - 1, y.max()), (x, y))

    program = compiled(run, torch.rand(5), torch.ones(2), dynamic=[[Dim("n", min=3)], None])
    for size in (3, 6):
        for sign in (1, -1):
            program.check(torch.rand(size), sign * torch.ones(2))


def test_while_loop(compiled):
    def run(x, limit):
        start = torch.zeros((), dtype=torch.int64), x
        return torch.while_loop(lambda i, v: i < limit, lambda i, v: (i + 1, v.roll(1) + x), start)

    program = compiled(run, torch.rand(3), torch.tensor(2))
    for limit in (0, 4):
        program.check(torch.rand(3), torch.tensor(limit))


def test_asserts_stay(compiled):
    def run(x, count):
        n = count.item()
        torch._check(n <= 4)
        torch.sym_constrain_range(n, min=0)
        torch.sym_constrain_range_for_size(n, max=9)
        torch._assert_async((x > 0).all(), "not positive")
        return x.new_ones(n)

    program = compiled(run, torch.ones(2), torch.tensor(3))
    program.check(torch.ones(2), torch.tensor(0))
    for model in program.models:
        with pytest.raises(Error, match=r"<= 4|greater than 4"):
            model(torch.ones(2), torch.tensor(5))
        with pytest.raises(Error, match="not positive"):
            model(-torch.ones(2), torch.tensor(1))


def reload(program):
    file = io.BytesIO()
    torch.export.save(program, file)
    file.seek(0)
    return torch.export.load(file)


ROOT = Dim("n", min=2, max=8)
AUTO = [Dim.AUTO]
# A function, its dynamic shapes, sizes that work, and sizes that fail with a message.
GUARDS = {
    "range": (
        torch.neg,
        [[Dim("m", min=3, max=8)]],
        [(4,), (3,), (8,)],
        {(2,): "at least 3", (1,): "at least 3", (9,): "at most 8"},
    ),
    "equal": (torch.add, [[ROOT], [ROOT]], [(4, 4), (3, 3), (1, 1)], {(3, 1): "equal"}),
    "derived": (
        lambda x, y: x + y[1:],
        [[ROOT], [ROOT + 1]],
        [(4, 5), (2, 3)],
        {(4, 2): "is 2, but the program was exported for"},
    ),
    "hidden_root": (
        lambda x, y: x.view(-1, 2)[:, 0] + y[1::3],
        [[2 * ROOT], [3 * ROOT + 1]],
        [(8, 13), (4, 7)],
        {(7, 10): "is 7, but", (8, 10): "is 10, but", (18, 28): "at most"},
    ),
    "branch": (
        lambda x, y: x + 1 if x.shape[0] % 3 == 1 and x.shape[0] > y.shape[0] / 2 else x,
        [AUTO, AUTO],
        [(4, 5), (7, 2)],
        {(5, 5): "% 3 == 1", (4, 9): "exported for inputs with"},
    ),
    "squeeze": (torch.squeeze, [[Dim("n")]], [(4,), (0,)], {(1,): "exported"}),
    "pieces": (lambda x: x.split(3), [AUTO], [(5,), (6,)], {(7,): "exported", (3,): "exported"}),
}


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize("name", GUARDS)
def test_sizes_that_export_ruled_out(name, is_saved, devices):
    function, dynamic, valid, invalid = GUARDS[name]
    program = export(function, *map(torch.rand, valid[0]), dynamic=dynamic)
    for device in devices[: 1 if is_saved else None]:
        model = tensor_opt.compile(reload(program) if is_saved else program, device)
        for sizes in valid:
            inputs = [torch.rand(size) for size in sizes]
            assert_same(model(*inputs), function(*inputs))
        for sizes, message in invalid.items():
            with pytest.raises(Error, match=message):
                model(*map(torch.rand, sizes))


@pytest.mark.parametrize("strict", [False, True])
def test_guards_find_nested_and_keyword_inputs(strict):
    class Nested(torch.nn.Module):
        def forward(self, pair, *, table):
            return pair[1] + 1 if pair[1].shape[0] > 2 * table["x"].shape[0] else pair[0]

    shapes = {"pair": [None, AUTO], "table": {"x": AUTO}}
    arguments = ([torch.rand(2), torch.rand(9)],), {"table": {"x": torch.rand(3)}}
    model = interpret(
        torch.export.export(Nested(), *arguments, dynamic_shapes=shapes, strict=strict)
    )
    assert_same(model(torch.ones(2), torch.ones(5), torch.ones(2)), torch.full((5,), 2.0))
    with pytest.raises(Error, match="exported for inputs with"):
        model(torch.ones(2), torch.ones(5), torch.ones(3))


def test_graph_with_symbolic_placeholders(device):
    def run(n, x):
        return x[1:] + x[:-1], n * 2, x.shape[0] > 4

    def trace(x):
        return make_fx(run, tracing_mode="real")(x.shape[0], x)

    traced = []
    make_fx(lambda x: traced.append(x) or x, tracing_mode="symbolic")(torch.rand(5))
    graph, constants = serialize_graph(trace(traced[0]))
    model = compile_torch_graph(graph, constants, device)
    x = torch.rand(3)
    assert_same(model(np.int64(3), x), run(3, x))
    with pytest.raises(Error, match="is 4, but"):
        model(np.int64(4), x)


def damage(value):
    """Each way to drop or replace one part of a JSON value."""
    yield from (None, "text", -3, 99, [], {"node": "inputs_0"})
    if isinstance(value, dict):
        for key, entry in value.items():
            yield {k: v for k, v in value.items() if k != key}
            yield from ({**value, key: other} for other in damage(entry))
    elif isinstance(value, list):
        for i, entry in enumerate(value):
            yield value[:i] + value[i + 1 :]
            yield from ([*value[:i], other, *value[i + 1 :]] for other in damage(entry))


def test_a_damaged_graph_is_an_error_or_a_model():
    def run(x, i):
        y = F.pad(F.interpolate(x[:, i, i][None], scale_factor=2.0), (1, 1), mode="reflect")
        return torch.cat(y.split(2, 2)[:2]).sum(1).index_put((i,), x.max())

    text, constants = serialize(export(run, torch.rand(2, 3, 3), torch.tensor([0, 1])))
    errors = 0
    for graph in [text[:-1], *map(json.dumps, damage(json.loads(text)))]:
        try:
            compile_torch_graph(graph, constants, "interpreter")
        except Error:
            errors += 1
    assert errors > 500
