"""PyTorch's own OpInfo samples, for the ops that the importer has.

By default each op runs a spread of its float32 and int32 samples. --long runs all of them, also in
place and after run_decompositions(), and those of six more types.
"""

import numpy as np
import pytest
import tensor_opt
import torch
from harness import assert_matches
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils import _pytree

from torch_import.program import assert_within_levels, export, leaves, ops_of

# OpInfos by their class of tolerance. A name stands for all its variants.
EXACT = """
    T __getitem__ __radd__ __rand__ __rmul__ __ror__ __rsub__ __rxor__ _unsafe_masked_index abs all
    amax amin any argmax argmin argsort argwhere as_strided bfloat16 bitwise_and bitwise_left_shift
    bitwise_not bitwise_or bitwise_right_shift bitwise_xor bool broadcast_tensors broadcast_to cat
    ceil chunk clone constant_pad_nd contiguous double eq expand expand_as fill flatten flip float
    floor floor_divide fmod full full_like gather ge gt half index_put index_select int isfinite
    isinf isnan le logical_and logical_not logical_or logical_xor long lt masked_fill masked_select
    meshgrid movedim mul narrow ne neg new_full new_ones new_zeros nn.functional.embedding
    nn.functional.pad nn.functional.pixel_shuffle nn.functional.pixel_unshuffle nonzero ones
    ones_like permute remainder repeat reshape reshape_as roll scalar_tensor scatter select
    select_scatter sign slice slice_scatter sort split split_with_sizes square squeeze stack t take
    take_along_dim tile to topk transpose tril triu true_divide trunc unbind unflatten unique
    unsqueeze view view_as where zero_ zeros zeros_like div max min maximum minimum clamp clamp_max
    clamp_min nn.functional.relu nn.functional.relu6 nn.functional.hardtanh item diagonal unfold
    as_strided_scatter diagonal_scatter
    nn.functional.adaptive_max_pool1d nn.functional.adaptive_max_pool2d
    nn.functional.adaptive_max_pool3d nn.functional.max_pool1d nn.functional.max_pool2d
    nn.functional.max_pool3d
"""
FORMULAS = """
    __rdiv__ __rmod__ __rpow__ acos acosh add arange asin asinh atan atanh cos cosh erf exp expm1
    linspace log log1p log2 log_softmax logsumexp nn.functional.gelu nn.functional.hardsigmoid
    nn.functional.hardswish nn.functional.leaky_relu nn.functional.silu pow reciprocal round rsqrt
    rsub sigmoid sin sinh softmax sqrt sub tan tanh exp2 log10 nn.functional.elu std std_mean var
    var_mean torch.ops.aten._safe_softmax.default
"""
# Their errors grow with the terms, not with the result.
SUMS = """
    _upsample_bilinear2d_aa addmm baddbmm bmm cumprod cumsum dot grid_sampler_2d grid_sampler_3d
    linalg.vector_norm matmul mean mm mv
    nn.functional.adaptive_avg_pool1d nn.functional.adaptive_avg_pool2d
    nn.functional.adaptive_avg_pool3d nn.functional.grid_sample nn.functional.interpolate
    nn.functional.linear nn.functional.upsample_bilinear nn.functional.upsample_nearest prod
    scatter_add scatter_reduce sum
    _native_batch_norm_legit addbmm addmv einsum native_batch_norm native_layer_norm
    nn.functional.avg_pool1d nn.functional.avg_pool2d nn.functional.avg_pool3d
    nn.functional.batch_norm nn.functional.bilinear nn.functional.conv1d nn.functional.conv2d
    nn.functional.conv3d nn.functional.conv_transpose1d nn.functional.conv_transpose2d
    nn.functional.conv_transpose3d nn.functional.group_norm nn.functional.instance_norm
    nn.functional.layer_norm nn.functional.rms_norm nn.functional.scaled_dot_product_attention
"""
CLASSES = {
    name: kind
    for kind, names in {"exact": EXACT, "aten": FORMULAS, "blend": SUMS}.items()
    for name in names.split()
}
TYPES = torch.float32, torch.int32
MORE_TYPES = torch.float64, torch.float16, torch.bfloat16, torch.int64, torch.uint8, torch.bool
OPS = [op for op in op_db if op.name in CLASSES and set(TYPES) & op.supported_dtypes("cpu")]
# How many samples of an op each device gets by default, and how many share a program.
SPREAD = {"interpreter": 8, "cpu": 1}
PACK = 40
ROUND_PARTIAL_SUMS = "addbmm", "conv_transpose", "bilinear", "scaled_dot_product_attention"


def resamples(op):
    return any(word in op.name for word in ("interpolate", "sample", "adaptive_avg"))


def updates_statistics(op, sample):
    args, kwargs = sample.args, sample.kwargs
    if op.name == "nn.functional.instance_norm":
        return kwargs.get("running_mean") is not None and kwargs.get("use_input_stats", True)
    if op.name == "nn.functional.batch_norm":
        return args[0] is not None and kwargs.get("training", False)
    return "batch_norm" in op.name and isinstance(args[2], torch.Tensor) and args[4]


# Why a sample is left out, and a test of an OpInfo and the sample.
EXCLUSIONS = {
    "training changes the running statistics, which are inputs": updates_statistics,
    "dropout is random": lambda op, sample: sample.kwargs.get("dropout_p", 0) > 0,
    "convolutions take only floats": lambda op, sample: (
        ".conv" in op.name and not sample.input.is_floating_point()
    ),
    "as_strided reads outside its operand, which is an error": lambda op, sample: (
        op.full_name == "as_strided.partial_views" and "storage_offset" in sample.kwargs
    ),
    "PyTorch rounds coordinates, weights or partial sums to 16 bits, and we only the result": (
        lambda op, sample: resamples(op) and sample.input.dtype in (torch.float16, torch.bfloat16)
    ),
    "max_norm changes the embedding table, which is an input": lambda op, sample: (
        op.name == "nn.functional.embedding" and "max_norm" in sample.kwargs
    ),
    "PyTorch cannot export narrow from a tensor's start": lambda op, sample: (
        op.name == "narrow" and isinstance(sample.args[1], torch.Tensor)
    ),
    "export asserts that a mask selects no more than the operand had before it was broadcast": (
        lambda op, sample: (
            op.name == "masked_select" and sample.args[0].numel() > sample.input.numel()
        )
    ),
}


def get_function(op):
    if op.name != "topk":
        return op

    # PyTorch picks any of equal elements, so indices are compared by what they select.
    def topk(x, k, dim=-1, *flags):
        values, indices = torch.topk(x, k, dim, *flags)
        return values, x.gather(dim, indices)

    return topk


def get_samples(op, types):
    torch.manual_seed(0)
    samples = [
        sample
        for dtype in types
        if op.supports_dtype(dtype, "cpu")
        for sample in op.sample_inputs_func(op, "cpu", dtype, False)
    ]
    return [s for s in samples if not any(rule(op, s) for rule in EXCLUSIONS.values())]


def pack(function, samples):
    """One function for all the samples, and its inputs: their tensors, each with its own memory."""
    flat, tree = _pytree.tree_flatten([(s.input, s.args, s.kwargs) for s in samples])
    slots = [i for i, leaf in enumerate(flat) if isinstance(leaf, torch.Tensor)]

    def run(*tensors):
        given = dict(zip(slots, tensors, strict=True))
        calls = _pytree.tree_unflatten([given.get(i, leaf) for i, leaf in enumerate(flat)], tree)
        return [function(first, *args, **kwargs) for first, args, kwargs in calls]

    return run, [flat[i].clone() for i in slots]


def compare(op, actual, expected):
    kind = CLASSES[op.name]
    if resamples(op) and expected.dtype == np.uint8 and "nearest" not in op.full_name:
        assert_within_levels(actual, expected, 2 if "cubic" in op.full_name else 1)
        return
    if resamples(op) and actual.dtype == expected.dtype == np.float64:
        # A resize computes its coordinates in float32.
        actual, expected = actual.astype(np.float32), expected.astype(np.float32)
    if kind == "blend" and expected.dtype.kind not in "biu":
        # That class is for data in [0, 1].
        finite = np.abs(expected[np.isfinite(expected)].astype(float))
        scale = expected.dtype.type(2 ** np.ceil(np.log2(max(finite.max(initial=0), 9))))
        actual, expected = np.asarray(actual / scale), expected / scale
    assert_matches(actual, expected, kind)


def evaluate(op, run, inputs):
    """PyTorch's results, but rounded once where it rounds partial sums to 16 bits."""
    narrow = {x.dtype for x in inputs} & {torch.float16, torch.bfloat16}
    if not narrow or not op.name.removeprefix("nn.functional.").startswith(ROUND_PARTIAL_SUMS):
        return run(*inputs)
    (dtype,) = narrow
    return [y.to(dtype) for y in run(*(x.float() if x.dtype == dtype else x for x in inputs))]


def check(op, function, samples, devices, decompose=False):
    run, inputs = pack(function, samples)
    expected = evaluate(op, run, inputs)
    program = export(run, *inputs)
    if decompose:
        program = program.run_decompositions()
    for device in devices:
        actual = leaves(tensor_opt.compile(program, device)(*inputs))
        assert len(actual) == len(leaves(expected))
        for sample, results in zip(samples, expected, strict=True):
            for wanted in leaves(results):
                try:
                    compare(op, actual.pop(0), wanted)
                except AssertionError as error:
                    raise AssertionError(f"{error}\non {device}, for {sample.summary()}") from None
    return ops_of(program)


def test_every_listed_op_has_an_opinfo():
    assert {op.name for op in OPS} == set(CLASSES)


def check_all(op, function, samples, devices, **options):
    for start in range(0, len(samples), PACK):
        check(op, function, samples[start : start + PACK], devices, **options)


def check_in_place(op, samples, devices):
    def in_place(x, *args, **kwargs):
        return op.inplace_variant(x.clone(), *args, **kwargs)

    def can_hold_result(sample):
        if not isinstance(sample.input, torch.Tensor) or sample.broadcasts_input:
            return False
        return op(sample.input, *sample.args, **sample.kwargs).dtype == sample.input.dtype

    check_all(op, in_place, list(filter(can_hold_result, samples)), devices)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("op", OPS, ids=lambda op: op.full_name)
def test_samples(op, devices, supports, request):
    function, samples = get_function(op), get_samples(op, TYPES)
    assert samples
    for device in devices:
        # The middles of equal stretches, since the first samples are the plainest.
        count = min(SPREAD[device], len(samples))
        spread = [samples[(2 * i + 1) * len(samples) // (2 * count)] for i in range(count)]
        supports("pytorch", *check(op, function, spread, [device]))
    if not request.config.getoption("long"):
        return

    check_all(op, function, samples, devices)
    # Decomposed, this op writes its statistics back even where it has not changed them.
    if op.name != "_native_batch_norm_legit":
        check_all(op, function, samples, devices[:1], decompose=True)
    if op.inplace_variant:
        check_in_place(op, samples, devices[:1])
    for dtype in MORE_TYPES:
        check_all(op, function, get_samples(op, [dtype]), devices)
