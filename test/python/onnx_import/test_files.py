"""Model files as people really save them, and as they get damaged."""

import os
import subprocess

import numpy as np
import onnx
import pytest
import tensor_opt
from harness import BFLOAT16, BIN_DIR, assert_matches
from onnx import TensorProto, helper, numpy_helper

from .graph import Graph, import_error, parse, run


def save(model, folder):
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    return folder / "model.onnx"


def scaled():
    """`-(x0 * c0)`."""
    g = Graph()
    g.output(g.Neg(g.Mul(g.input([1.0, 2.0]), [3.0, 4.0])))
    return g.model()


def run_scaled(source, **options):
    return run(source, [np.float32([1, 2])], **options)[0].tolist()


@pytest.mark.parametrize("raw", [False, True])
def test_every_element_type(raw):
    arrays = [np.array([True, False])]
    arrays += [np.array([-1.5, 3], dtype) for dtype in ("f2", BFLOAT16, "f4", "f8")]
    for dtype in "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8":
        arrays.append(np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype))
    g = Graph()
    for array in arrays:
        data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
        values = array.tobytes() if raw else array
        g.output(g.Constant(value=helper.make_tensor("", data_type, [2], values, raw)))
    g.check("interpreter", arrays)


def test_unsorted_nodes(tmp_path):
    model = scaled()
    model.graph.node.reverse()
    assert run_scaled(save(model, tmp_path)) == [-3, -8]


def test_initializer_listed_as_input_is_a_default(tmp_path):
    model = scaled()
    model.graph.input.append(helper.make_tensor_value_info("c0", TensorProto.FLOAT, [2]))
    path = save(model, tmp_path)
    assert run_scaled(path) == [-3, -8]
    assert run_scaled(path, bindings={"c0": np.float32([5, 6])}) == [-5, -12]


def test_odd_names_survive_printing(tmp_path):
    model = scaled()
    name = 'a "b"\n{} %0 é\\'
    model.graph.input[0].name = model.graph.node[0].input[0] = model.graph.node[0].name = name
    command = [BIN_DIR / "tensor-translate", "--import-onnx", "--mlir-print-debuginfo"]
    text = subprocess.check_output([*command, save(model, tmp_path)], text=True)
    assert run_scaled(tensor_opt.Module.parse(text)) == [-3, -8]


def test_inputs_and_initializers_as_outputs(device):
    g = Graph()
    x = g.input([1.0, 2.0])
    for name in x, g.constant([3]), x:
        g.output(name)
    g.check(device, [g.feeds[x], np.int64([3]), g.feeds[x]])


def test_chosen_outputs_leave_out_the_other_nodes():
    model = scaled()
    model.graph.node[1].op_type = "Det"
    found = run(model, [np.float32([1, 2])], outputs=["v0_0", "c0", "x0"])
    assert [array.tolist() for array in found] == [[3, 8], [3, 4], [1, 2]]
    assert "op Det: node 'n1'" in import_error(model, outputs=["v1_0"])
    assert "output 'gone': no node computes it" in import_error(model, outputs=["gone"])


@pytest.mark.parametrize("indices", [[1, 5], [[0, 1], [1, 2]]], ids=["linear", "tuples"])
def test_sparse_tensors(indices):
    values = numpy_helper.from_array(np.float32([5, 6]), "sparse")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.int64(indices)), [2, 3])
    g = Graph()
    g.output(g.Constant(sparse_value=sparse))
    g.output("sparse")
    model = g.model()
    model.graph.sparse_initializer.append(sparse)
    assert [array.tolist() for array in run(model, [])] == [[[0, 5, 0], [0, 0, 6]]] * 2


def with_external_data(folder, **entries):
    model = scaled()
    tensor = model.graph.initializer[0]
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in entries.items():
        tensor.external_data.add(key=key, value=str(value))
    return save(model, folder)


def test_external_data(tmp_path):
    (tmp_path / "sub").mkdir()
    np.float32([0, 5, 6, 0]).tofile(tmp_path / "sub" / "w.bin")
    path = with_external_data(tmp_path, location="sub/w.bin", offset=4, length=8)
    assert run_scaled(path) == [-5, -12]


def test_external_data_as_onnx_saves_it(tmp_path):
    onnx.save(scaled(), tmp_path / "model.onnx", save_as_external_data=True, size_threshold=0)
    (found,) = run(tmp_path / "model.onnx", [np.float32([1, 2])], "interpreter")
    assert_matches(found, np.float32([-3, -8]))


def test_external_data_in_subgraphs_and_functions(tmp_path):
    model = parse("""
        main (bool c) => (float[2] y) {
          y = If(c) <then_branch = a () => (w) <float[2] w = {1, 2}> {},
                     else_branch = b () => (v) { v = local.Get() }>
        }
        <domain: "local", opset_import: ["" : 19]>
        Get () => (v) { v = Constant<value = float[2] {3, 4}>() }""")
    tensors = [model.graph.node[0].attribute[0].g.initializer[0]]
    tensors.append(model.functions[0].node[0].attribute[0].t)
    for tensor in tensors:
        tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor), tensor.name))
    path = tmp_path / "model.onnx"
    onnx.save(model, path, save_as_external_data=True, size_threshold=0, convert_attribute=True)
    assert all(tensor.data_location == TensorProto.EXTERNAL for tensor in tensors)
    assert [run(path, [np.bool_(c)])[0].tolist() for c in (True, False)] == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"location": "../model2/w.bin"}, "not a regular file inside"),
        ({"location": "../gone.bin"}, "not a regular file inside"),
        ({"location": "sub/../../model2/w.bin"}, "not a regular file inside"),
        ({"location": "link.bin"}, "a link leads out of it"),
        ({"location": "linked/w.bin"}, "a link leads out of it"),
        ({"location": "linked/../model2/w.bin"}, "a link leads out of it"),
        ({"location": "sub"}, "not a regular file inside"),
        ({"location": "w.bin\0"}, "not a relative path"),
        ({"location": "w.bin", "offset": 2**64 - 4}, "has 8 bytes, too few"),
        ({"location": "w.bin", "offset": 4, "length": 2**64 - 4}, "has 8 bytes, too few"),
        ({"location": "pipe"}, "not a regular file inside"),
        ({}, "not a regular file inside"),
        ({"location": "{folder}/w.bin"}, "not a relative path"),
        ({"location": "gone.bin"}, "'gone.bin' cannot be opened"),
        ({"location": "w.bin", "offset": 4}, "has 8 bytes, too few for 8 at offset 4"),
        ({"location": "w.bin", "offset": -1}, "offset '-1'"),
        ({"location": "w.bin", "length": 4}, "shape has 2 elements, but its data has 1"),
    ],
)
def test_bad_external_data(entries, message, tmp_path):
    folder = tmp_path / "model"
    for each in folder, tmp_path / "model2":
        each.mkdir()
        np.float32([5, 6]).tofile(each / "w.bin")
    (folder / "link.bin").symlink_to(tmp_path / "model2" / "w.bin")
    (folder / "linked").symlink_to(tmp_path / "model2")
    (folder / "sub").mkdir()
    os.mkfifo(folder / "pipe")
    entries = {key: str(value).format(folder=folder) for key, value in entries.items()}
    path = with_external_data(folder, **entries)
    assert message in import_error(path)
    # This way reads the files ahead of the import.
    with pytest.raises(tensor_opt.Error, match=message):
        tensor_opt.compile(path)


def test_external_data_in_a_cache_of_links(tmp_path):
    """Hugging Face's cache links each file of a snapshot to a blob."""
    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshots" / "main"
    blobs.mkdir()
    snapshot.mkdir(parents=True)
    for each in blobs, tmp_path:
        np.float32([5, 6]).tofile(each / "7b52")
    (snapshot / "w.bin").symlink_to("../../blobs/7b52")
    (snapshot / "other.bin").symlink_to("../../7b52")
    path = snapshot / "linked.onnx"
    path.symlink_to(with_external_data(blobs, location="w.bin"))
    assert run_scaled(path) == [-5, -12]
    for location in "other.bin", "../../blobs/7b52":
        with_external_data(blobs, location=location)
        assert "not a regular file inside" in import_error(path)


def test_a_model_in_memory_reads_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.float32([5, 6]).tofile("w.bin")
    model = onnx.load(with_external_data(tmp_path, location="w.bin"), load_external_data=False)
    assert "has no folder" in import_error(model)
    command = BIN_DIR / "tensor-translate", "--import-onnx"
    done = subprocess.run(command, input=model.SerializeToString(), capture_output=True)
    assert (done.returncode, b"has no folder" in done.stderr) == (1, True)


def test_truncated_files(tmp_path):
    content, path = scaled().SerializeToString(), tmp_path / "model.onnx"
    for length in [*range(0, len(content), 7), len(content) - 6, len(content) - 1]:
        path.write_bytes(content[:length])
        message = import_error(path)
        assert "not an ONNX model" in message or "truncated" in message


BRANCHING = """
    main (float[n] x, int64 trips) => (y, items) <float[1] one = {1}> {
      y, items = Loop(trips, , x) <body = body (int64 i, bool c, v) => (c, next, first) {
        first = local.Head<count = [1]>(v)
        small = Less(first, one)
        next = If(small) <then_branch = a () => (p) { p = Concat<axis = 0>(v, one) },
                          else_branch = b () => (q) { q = Softmax(v) }>
      }>
    }
    <domain: "local", opset_import: ["" : 19]>
    Head <count> (v) => (head) {
      k = Constant<value_ints: ints = @count>()
      head, at = TopK(v, k)
    }"""


def chain():
    g = Graph(19, "dynamic")
    x = g.Pad(g.Slice(g.input(np.zeros([2, 4], "f4")), [1], [9], [1], [2]), [0, 1, -1, 2])
    x = g.Resize(g.Reshape(x, g.Concat(g.Shape(x, end=1), [-1], axis=0)), "", [1.0, 1.5])
    g.output(g.Gather(g.Split(g.Transpose(x, perm=[1, 0]), [1, 5], results=2)[1], [0]))
    return g.model()


@pytest.mark.parametrize("build", [chain, lambda: parse(BRANCHING)], ids=["chain", "branching"])
def test_damaged_files_never_crash(build, rng, tmp_path, request):
    content, path = np.frombuffer(build().SerializeToString(), "u1"), tmp_path / "model.onnx"
    attempts, refused = 3000 if request.config.getoption("long") else 300, 0
    for _ in range(attempts):
        damaged = content.copy()
        damaged[rng.integers(len(content))] = rng.integers(256)
        damaged.tofile(path)
        try:
            tensor_opt.import_model(path)
        except tensor_opt.Error:
            refused += 1
    assert 0 < refused < attempts


def edit(path, value):
    """A change that sets or extends one field of the graph, such as `node.0.name`."""

    def apply(graph):
        *steps, last = path.split(".")
        for step in steps:
            graph = graph[int(step)] if step.isdigit() else getattr(graph, step)
        if isinstance(value, list):
            graph.ClearField(last)
            getattr(graph, last).extend(value)
        else:
            setattr(graph, last, value)

    return apply


FIRST_SIZE = "input.0.type.tensor_type.shape.dim.0.dim_value"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (edit("node.0.input", ["x0", "gone"]), "node 'n0' (Mul): input 'gone' is not defined"),
        (edit("node.0.input", ["x0", ""]), "node 'n0' (Mul): input 1 is missing"),
        (edit("node.1.input", ["x0", "x0"]), "has 2 inputs, but takes at most 1"),
        (edit("node.0.input", ["x0", "v1_0"]), "is on a cycle"),
        (edit("node.1.output", ["v1_0", "more"]), "has 2 outputs, but computes 1"),
        (edit("node.1.output", []), "has no output"),
        (edit("node.1.output", ["v0_0"]), "value 'v0_0' is defined twice"),
        (edit("output.0.name", "gone"), "output 'gone': no node computes it"),
        (edit("output.0.type.tensor_type.elem_type", 7), "type i64, but has f32"),
        (edit("output", []), "the graph has no output"),
        (edit("initializer.0.raw_data", b"12345"), "2 elements, but its data has 1 and a part"),
        (edit("initializer.0.dims", [2**40]), f"{2**40} elements, but its data has 2"),
        (edit("initializer.0.dims", [2**40, 2**40]), "multiply to more than 2^59"),
        (edit("initializer.0.dims", [-2]), "initializer 'c0': size -2 is negative"),
        (edit("initializer.0.dims", [1] * 33), "rank 33 exceeds the limit of 32"),
        (edit(FIRST_SIZE, 2**62), "input 'x0': its sizes multiply to more than 2^59"),
        (edit(FIRST_SIZE, -5), "input 'x0': size -5 is negative"),
    ],
)
def test_invalid_graphs(change, message, tmp_path):
    model = scaled()
    change(model.graph)
    assert message in import_error(save(model, tmp_path))
