"""Tensors of more than 2^31 elements.

An input is zero but for a few marks, the last of them past 2^32 where the results allow it. Pages
that are only read take no memory, and a position that has wrapped finds no mark.
"""

import math
import mmap

import numpy as np
import pytest
import tensor_opt
from harness import assert_matches
from tools.conftest import Tool

HALF, FULL = 2**31, 2**32
TYPES = {"bool": "i1", "uint8": "ui8", "int8": "i8", "int32": "i32", "int64": "i64"}
TYPES |= {"float16": "f16", "float32": "f32"}
MAP_NORESERVE = 0x4000


def zeros(shape, dtype="u1"):
    size = math.prod(shape) * np.dtype(dtype).itemsize
    pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_NORESERVE)
    pages.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(pages, dtype).reshape(shape)


def marked(*shape, dtype="u1"):
    """The tensor, and its marks as `find_marks` gives them."""
    x = zeros(shape, dtype)
    places = sorted({p for p in (1, HALF - 1, HALF, HALF + 2, FULL, x.size - 1) if p < x.size})
    x.flat[places] = range(1, len(places) + 1)
    return x, {tuple(map(int, np.unravel_index(p, shape))): int(x.flat[p]) for p in places}


def find_marks(x):
    """Maps the position of each element that is not 0 to its value."""
    flat, block = x.reshape(-1), 1 << 22
    places = [
        start + p
        for start in range(0, flat.size, block)
        if flat[start : start + block].view("u1").max()
        for p in np.flatnonzero(flat[start : start + block])
    ]
    return {tuple(map(int, np.unravel_index(p, x.shape))): int(flat[p]) for p in places}


def spell(shape, dtype, is_dynamic):
    sizes = "".join(
        "?x" if size is None or (is_dynamic and size > 4) else f"{size}x" for size in shape
    )
    return f"tensor<{sizes}{TYPES[np.dtype(dtype).name]}>"


class Runner:
    def __init__(self, is_dynamic):
        self.is_dynamic = is_dynamic

    def __call__(self, body, inputs, shape, dtype=None, device="cpu"):
        """`body` defines `%y` of type `!y` from `%a` of type `!a`, and so on."""
        names = "abc"[: len(inputs)]
        aliases = {
            n: spell(x.shape, x.dtype, self.is_dynamic) for n, x in zip(names, inputs, strict=True)
        }
        aliases["y"] = spell(shape, dtype or inputs[0].dtype, self.is_dynamic)
        text = "".join(f"!{name} = {type_}\n" for name, type_ in aliases.items())
        text += f"func.func @main({', '.join(f'%{n}: !{n}' for n in names)}) -> !y {{\n"
        text += f"{body}\nreturn %y : !y }}"
        y = tensor_opt.compile(tensor_opt.Module.parse(text), device)(*inputs)
        assert all(size in (None, found) for size, found in zip(shape, y.shape, strict=True))
        return y

    def matches_interpreter(self, *arguments, op_class="exact"):
        """For results that are small."""
        expected = self(*arguments, device="interpreter")
        assert expected.any()
        assert_matches(self(*arguments), expected, op_class)


@pytest.fixture(params=["static", "dynamic"])
def run(request):
    return Runner(request.param == "dynamic")


def test_a_gather_and_a_slice(device):
    run = Runner(is_dynamic=True)
    x, marks = marked(FULL + 40)
    indices = np.array([place for (place,) in marks] * 7)
    gather = "%y = tx.gather %a[%b] axis 0 : !a, !b -> !y"
    assert_matches(run(gather, [x, indices], indices.shape, device=device), x[indices])
    body = f"%y = tx.slice %a [{FULL + 39}] [40] [-1] : !a -> !y"
    assert_matches(run(body, [x], [40], device=device), x[: FULL - 1 : -1])
    with pytest.raises(tensor_opt.Error, match=f"index {FULL + 40} .* of size {FULL + 40}"):
        run(gather, [x, indices + 1], indices.shape, device=device)


def test_a_gpu_refuses_what_its_driver_cannot_hold():
    x, _ = marked(FULL + 40)
    with pytest.raises(tensor_opt.Error, match=r"bytes on the Vulkan device .* largest buffer"):
        Runner(True)("%y = tx.reduce max %a axes [0] : !a -> !y", [x], [], device="vulkan")


@pytest.mark.long
def test_a_gather_on_cuda(run):
    x, marks = marked(HALF + 40)
    indices = np.array([place for (place,) in marks] * 7)
    body = "%y = tx.gather %a[%b] axis 0 : !a, !b -> !y"
    assert_matches(run(body, [x, indices], indices.shape, device="cuda"), x[indices])


@pytest.mark.long
class TestSmallResults:
    @pytest.mark.parametrize("shape", [(FULL + 40,), (3, HALF + 5), (65_537, 65_539)], ids=str)
    def test_reductions(self, run, shape):
        x, marks = marked(*shape)
        axes = list(range(len(shape)))
        body = f"%y = tx.reduce sum %a axes {axes} : !a -> !y"
        assert run(body, [x], []) == sum(marks.values())
        body = f"%y = tx.arg_reduce largest %a axis {axes[-1]} : !a -> !y"
        expected = np.zeros(shape[:-1], np.int64)
        for place in marks:
            expected[place[:-1]] = place[-1]
        assert_matches(run(body, [x], shape[:-1], "i8"), expected)

    def test_reductions_of_columns(self, run):
        x, marks = marked(FULL // 64 + 1, 64)
        greatest, places = np.zeros(64, "u1"), np.zeros(64, np.int64)
        for (row, column), value in marks.items():
            greatest[column], places[column] = value, row
        assert_matches(run("%y = tx.reduce max %a axes [0] : !a -> !y", [x], [64]), greatest)
        body = "%y = tx.arg_reduce largest %a axis 0 : !a -> !y"
        assert_matches(run(body, [x], [64], "i8"), places)

    def test_a_sum_in_a_wider_type(self, run):
        x, marks = marked(FULL + 40)
        t = spell(x.shape, "i8", run.is_dynamic)
        body = f"""%w = tx.cast %a : !a -> {t}
            %y = tx.reduce sum %w axes [0] : {t} -> !y"""
        assert run(body, [x], [], "i8") == sum(marks.values())

    def test_a_count_past_32_bits(self):
        """With a dynamic size, fusion would store the 32 GB of `%w`."""
        run = Runner(is_dynamic=False)
        x, marks = marked(FULL + 40, dtype="?")
        t = spell(x.shape, "i8", run.is_dynamic)
        body = f"""%n = tx.not %a : !a
            %w = tx.cast %n : !a -> {t}
            %y = tx.reduce sum %w axes [0] : {t} -> !y"""
        assert run(body, [x], [], "i8") == x.size - len(marks)

    @pytest.mark.parametrize(
        "shape", [(HALF + 40,), (3, HALF // 3 + 5), (1025, 1025, 2051)], ids=str
    )
    def test_nonzero(self, run, shape):
        x, marks = marked(*shape, dtype="?")
        found = run("%y = tx.nonzero %a : !a -> !y", [x], [None, len(shape)], "i8")
        assert_matches(found, np.array(list(marks)))

    def test_gathers(self, run):
        x, marks = marked(65_537, 65_539)
        points = np.array(list(marks) * 7, np.int32)
        rows, columns = points.T.copy()
        count = len(points)
        body = "%y = tx.gather_nd %a[%b] : !a, !b -> !y"
        assert_matches(run(body, [x, points], [count]), x[rows, columns])
        body = "%y = tx.gather %a[%b] axis 0 wrap_negative : !a, !b -> !y"
        assert_matches(run(body, [x, rows - len(x)], [count, 65_539]), x[rows])
        body = "%y = tx.gather %a[%b] axis 1 : !a, !b -> !y"
        assert_matches(run(body, [x, columns], [65_537, count]), x[:, columns])
        indices = np.broadcast_to(rows[:, None], (count, 65_539)).copy()
        body = "%y = tx.gather_elements %a[%b] axis 0 : !a, !b -> !y"
        assert_matches(run(body, [x, indices], indices.shape), x[rows])

    def test_narrow_indices_that_wrap(self, run):
        x, _ = marked(FULL + 40)
        indices = np.int32([-1, -40, -HALF, HALF - 1] * 9)
        body = "%y = tx.gather %a[%b] axis 0 wrap_negative : !a, !b -> !y"
        assert_matches(run(body, [x, indices], [36]), x[indices.astype("i8")])

    def test_long_strides(self, run):
        x, _ = marked(FULL + 40)
        for start, stride in (0, 2**26), (FULL, -(2**26)), (0, HALF), (HALF, HALF):
            body = f"""%y = tx.strided_slice %a begin [{start}] end [0] strides [{stride}]
                end_mask 1 : !a -> !y"""
            assert_matches(run(body, [x], [None]), x[start::stride])

    def test_a_pool(self, run):
        x, _ = marked(FULL + 40)
        body = f"%y = tx.pool max %a axes [0] window [3] strides [{2**26}] low [1] : !a -> !y"
        run.matches_interpreter(body, [x], [65])


def corner(shape, dtype, axes, rng):
    """Zeros, but for the end of each of `axes`."""
    x = zeros(shape, dtype)
    view = x[tuple(slice(-12 if axis in axes else None, None) for axis in range(len(shape)))]
    view[...] = rng.random(view.shape) * (255 if dtype == "u1" else 1)
    return x


@pytest.mark.long
class TestSamplers:
    """One image has more than 2^32 pixels, or the last of many starts past them."""

    IMAGES = pytest.mark.parametrize(
        "shape", [(1, 1, 65_537, 65_539), (16_400, 1, 512, 513), (1, 16_400, 512, 513)], ids=str
    )

    @staticmethod
    def make_image(shape, dtype, rng):
        return corner(shape, dtype, range(4), rng)

    @IMAGES
    @pytest.mark.parametrize("kernel", ["nearest", "linear", "cubic"])
    def test_resize(self, run, rng, shape, kernel):
        x = self.make_image(shape, "u1" if kernel == "nearest" else "f4", rng)
        body = f"%y = tx.resize %a {kernel} align_corners axes [2, 3] to [2, 17] : !a -> !y"
        run.matches_interpreter(body, [x], [*shape[:2], 2, 17], op_class="blend")

    @IMAGES
    @pytest.mark.parametrize("kernel", ["nearest", "linear", "cubic"])
    def test_grid_sample(self, run, rng, shape, kernel):
        x = self.make_image(shape, "u1" if kernel == "nearest" else "f4", rng)
        grid = (1 - rng.uniform(-2, 20, (shape[0], 1, 17, 2)) / shape[-1]).astype("f4")
        body = f"%y = tx.grid_sample %a, %b {kernel} zeros axes [2, 3] : !a, !b -> !y"
        run.matches_interpreter(body, [x, grid], [*shape[:2], 1, 17], op_class="blend")

    @IMAGES
    @pytest.mark.parametrize("op", ["crop", "roi", "adaptive roi"])
    def test_boxes(self, run, rng, shape, op):
        x = self.make_image(shape, "f4", rng)
        sizes = np.float32(shape[2:])
        if op == "crop":
            box, text = [*(1 - 9 / sizes), 1, 1], "tx.crop_and_resize %a, %b, %c linear"
        else:
            box, text = [*(sizes[::-1] - 9), *sizes[::-1]], "tx.roi_align %a, %b, %c"
        ratio = "sampling_ratio 2" if op == "roi" else ""
        body = f"%y = {text} axes [2, 3] to [2, 17] {ratio} : !a, !b, !c -> !y"
        inputs = [x, np.float32([box]), np.int32([shape[0] - 1])]
        run.matches_interpreter(body, inputs, [1, shape[1], 2, 17], op_class="blend")

    @pytest.mark.parametrize("size", [2**24 + 2, 2**25, 2**25 + 3, 2**25 + 5, 2**30])
    def test_the_end_of_an_axis_that_f32_cannot_count(self, rng, size):
        run = Runner(is_dynamic=True)
        x = corner((1, 1, 1, size), "f4", [3], rng)
        grid = np.zeros((1, 1, 18, 2), "f4")
        grid[..., 0] = [1, 1.5, 1 - 2**-24, 1 - 2**-23, 1 + 2**-23, np.inf] * 3
        for kernel in "nearest", "linear", "cubic":
            for padding in "border", "reflection":
                body = f"""%y = tx.grid_sample %a, %b {kernel} {padding} axes [2, 3] align_corners
                    : !a, !b -> !y"""
                run.matches_interpreter(body, [x, grid], [1, 1, 1, 18], op_class="blend")
            body = f"%y = tx.resize %a {kernel} align_corners axes [3] to [17] : !a -> !y"
            run.matches_interpreter(body, [x], [1, 1, 1, 17], op_class="blend")

    def test_a_longer_axis_is_refused(self, device):
        x, _ = marked(HALF + 40)
        body = "%y = tx.resize %a nearest asymmetric axes [0] to [9] : !a -> !y"
        with pytest.raises(tensor_opt.Error, match=rf"size {HALF + 40} of axis 0 .* 2\^30"):
            Runner(is_dynamic=True)(body, [x], [9], device=device)


LONG, WIDE = HALF + 40, (46_343, 46_349)


@pytest.mark.long
class TestHugeResults:
    """Each takes a little more than 2 GB."""

    @pytest.mark.parametrize("dtype", ["u1", "?"])
    def test_elementwise(self, run, dtype):
        x, marks = marked(LONG, dtype=dtype)
        y = run("%y = tx.cast %a : !a -> !y", [x], [LONG], "i1")
        assert find_marks(y) == marks

    @pytest.mark.parametrize("stride", [-1, 2])
    def test_slices(self, run, stride):
        x, marks = marked(LONG * abs(stride))
        body = f"""%y = tx.strided_slice %a begin [0] end [0] strides [{stride}]
            begin_mask 1 end_mask 1 : !a -> !y"""
        assert find_marks(run(body, [x], [LONG])) == {
            (LONG - 1 - p if stride < 0 else p // 2,): value
            for (p,), value in marks.items()
            if p % stride == 0
        }

    @pytest.mark.parametrize("shape", [WIDE, (LONG // 3, 3), (3, LONG // 3)], ids=str)
    def test_transposes(self, run, shape):
        x, marks = marked(*shape)
        y = run("%y = tx.transpose %a [1, 0] : !a -> !y", [x], shape[::-1])
        assert find_marks(y) == {place[::-1]: value for place, value in marks.items()}

    def test_a_reshape_between_kernels(self, run):
        x, marks = marked(WIDE[0] * WIDE[1], dtype="i1")
        body = f"""%n = tx.neg %a : !a
            %r = tx.reshape %n to {list(WIDE)} : !a -> !y
            %y = tx.strided_slice %r begin [0] end [0] strides [-1] begin_mask 1 end_mask 1
                : !y -> !y"""
        assert find_marks(run(body, [x], WIDE)) == {
            (WIDE[0] - 1 - p // WIDE[1], p % WIDE[1]): -value for (p,), value in marks.items()
        }

    def test_concat_and_tile(self, run):
        x, marks = marked(LONG)
        y = run("%y = tx.concat %a, %b axis 0 : !a, !b -> !y", [x, np.uint8([0, 9])], [LONG + 2])
        assert find_marks(y) == {**marks, (LONG + 1,): 9}
        del y
        x, marks = marked(LONG // 3)
        y = run("%y = tx.tile %a [3] : !a -> !y", [x], [3 * len(x)])
        assert find_marks(y) == {
            (p + k * len(x),): v for (p,), v in marks.items() for k in range(3)
        }

    @pytest.mark.parametrize("mode", ["constant %b", "reflect"])
    def test_pads(self, run, mode):
        x, marks = marked(LONG)
        body = f"%y = tx.pad %a {mode} low [5] high [38] : !a -> !y"
        expected = {(p + 5,): value for (p,), value in marks.items()}
        if mode == "reflect":
            expected |= {(4,): marks[1,], (LONG + 41,): marks[HALF + 2,]}
        assert find_marks(run(body, [x, np.zeros((), "u1")], [LONG + 43])) == expected

    def test_a_broadcast_and_an_iota(self, run):
        row = np.zeros(WIDE[1], "u1")
        row[-1] = 1
        y = run(f"%y = tx.broadcast %a to {list(WIDE)} axes [1] : !a -> !y", [row], WIDE)
        assert y[:, -1].all() and np.count_nonzero(y) == WIDE[0]
        del y
        t = spell([LONG], "i8", run.is_dynamic)
        body = f"""%i = tx.iota [{LONG}] axis 0 : {t}
            %p = tx.broadcast %a to [{LONG}] axes [] : !a -> {t}
            %y = tx.compare eq %i, %p : {t}, {t} -> !y"""
        assert find_marks(run(body, [np.array(HALF + 7)], [LONG], "?")) == {(HALF + 7,): 1}

    @pytest.mark.parametrize("op", ["scatter_nd replace", "scatter_nd sum", "scatter_elements max"])
    def test_scatters(self, run, op):
        x, marks = marked(LONG)
        indices, updates = np.array([HALF + 9, 5, LONG - 2]), np.uint8([7, 8, 9])
        expected = marks | {(int(p),): int(v) for p, v in zip(indices, updates, strict=True)}
        axis = "axis 0" if "elements" in op else ""
        body = f"%y = tx.{op} %a[%b], %c {axis} : !a, !b, !c -> !y"
        inputs = [x, indices if axis else indices[:, None], updates]
        assert find_marks(run(body, inputs, [LONG])) == expected

    def test_an_insertion(self, run):
        x, marks = marked(LONG)
        body = f"%y = tx.insert_slice %b into %a [5] [{HALF}] : !b into !a -> !y"
        y = run(body, [x, np.uint8([7, 8])], [LONG])
        assert find_marks(y) == marks | {(5,): 7, (HALF + 5,): 8}

    def test_a_gather_of_rows(self, run):
        table, marks = marked(2, WIDE[1])
        table[0], rows = 0, np.zeros(WIDE[0], np.int32)
        rows[-1] = 1
        y = run("%y = tx.gather %a[%b] axis 0 : !a, !b -> !y", [table, rows], WIDE)
        assert find_marks(y) == {(WIDE[0] - 1, WIDE[1] - 1): marks[1, WIDE[1] - 1]}

    @pytest.mark.parametrize("shape", [(LONG,), WIDE], ids=str)
    def test_scans(self, run, shape):
        """Each mark is taken back by the next element on the axis."""
        x, rest = zeros(shape, "i1"), tuple(size - 1 for size in shape[1:])
        expected = {(0, *rest): 3, (shape[0] - 2, *rest): 5}
        for (p, *_), value in expected.items():
            x[(p, *rest)], x[(p + 1, *rest)] = value, -value
        assert find_marks(run("%y = tx.scan sum %a axis 0 : !a", [x], shape)) == expected

    def test_an_enlargement(self, run):
        x = np.zeros((4096, 4096), "u1")
        x[-1, -1] = 7
        body = "%y = tx.resize %a nearest asymmetric axes [0, 1] to [65536, 36864] : !a -> !y"
        y = run(body, [x], [65_536, 36_864])
        assert find_marks(y) == {(65_535 - i, 36_863 - j): 7 for i in range(16) for j in range(9)}

    def test_the_interpreter(self):
        x, marks = marked(*WIDE)
        body = """%y = tx.strided_slice %a begin [0] end [0] strides [-1] begin_mask 1 end_mask 1
            : !a -> !y"""
        y = Runner(is_dynamic=True)(body, [x], WIDE, device="interpreter")
        assert find_marks(y) == {(WIDE[0] - 1 - i, j): value for (i, j), value in marks.items()}

    def test_files_and_a_library(self, tmp_path):
        x = np.lib.format.open_memmap(tmp_path / "x.npy", "w+", "i1", (LONG,))
        x[[1, HALF, LONG - 1]] = 1, 2, 3
        x.flush()
        (tmp_path / "m.mlir").write_text("""func.func @main(%x: tensor<?xi8>) -> tensor<?xi8> {
          %y = tx.neg %x : tensor<?xi8>
          return %y : tensor<?xi8>
        }""")
        Tool("tensor-compile").succeeds(tmp_path / "m.mlir", "-o", tmp_path / "m.so")
        files = "--input", tmp_path / "x.npy", "--output", tmp_path / "y.npy"
        Tool("tensor-run").succeeds(tmp_path / "m.so", *files)
        y = np.load(tmp_path / "y.npy", "r")
        (tmp_path / "y.npy").unlink()
        assert y.shape == (LONG,)
        assert find_marks(y) == {(1,): -1, (HALF,): -2, (LONG - 1,): -3}
