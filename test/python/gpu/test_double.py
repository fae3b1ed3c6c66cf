"""The double of the CUDA driver catches what a GPU would punish."""

import ctypes
import errno

import numpy as np
import pytest
import torch

from gpu.cuda_arrays import call, capture, context, create, new_stream
from gpu.drivers import assemble

THREADS, BLOCKS = 32, 4
# %i is the thread, %g its number in the grid, %word its word of the buffer, %own its word of the
# shared tile, and %next its neighbour's. The kernel ends by storing %x.
KERNEL = """
.version 7.0
.target sm_75
.address_size 64
.visible .entry kernel(.param .u64 buffer) .maxntid 32 {{
  .reg .pred %p;
  .reg .b32 %i, %g, %x, %own, %next;
  .reg .b64 %word, %counter;
  .shared .align 4 .b8 tile[128];
  mov.u32 %i, %tid.x;
  mov.u32 %g, %ctaid.x;
  mad.lo.u32 %g, %g, 32, %i;
  ld.param.b64 %word, [buffer];
  mad.wide.u32 %word, %g, 4, %word;
  mov.u32 %x, tile;
  mad.lo.u32 %own, %i, 4, %x;
  xor.b32 %next, %i, 1;
  mad.lo.u32 %next, %next, 4, %x;
  {}
  st.global.b32 [%word], %x;
  ret;
}}"""
EXCHANGE = "st.shared.b32 [%own], %g; {} ld.shared.b32 %x, [%next];"


@pytest.fixture(autouse=True)
def current_context():
    with context(0):
        yield


def launch(body, buffer, stream=0, blocks=BLOCKS, threads=THREADS):
    module = create("cuModuleLoadDataEx", KERNEL.format(body).encode(), 0, 0, 0)
    kernel = create("cuModuleGetFunction", module, b"kernel")
    parameters = ctypes.pointer(ctypes.pointer(ctypes.c_uint64(buffer)))
    call("cuLaunchKernel", kernel, blocks, 1, 1, threads, 1, 1, 0, stream, parameters, 0)


def allocate():
    buffer = create("cuMemAllocAsync", 4 * THREADS * BLOCKS, 0)
    call("cuStreamSynchronize", 0)
    return buffer


def read(buffer, stream=0):
    words = np.zeros(THREADS * BLOCKS, np.int32)
    call("cuMemcpyDtoHAsync_v2", words.ctypes.data, buffer, words.nbytes, stream)
    call("cuStreamSynchronize", stream)
    return words


def run(body, **options):
    launch(body, buffer := allocate(), **options)
    return read(buffer)


def test_only_a_barrier_orders_shared_memory():
    neighbours = np.arange(THREADS * BLOCKS) ^ 1
    np.testing.assert_array_equal(run(EXCHANGE.format("bar.sync 0;")), neighbours)
    racy = run(EXCHANGE.format(""))
    assert (racy == -1).sum() == racy.size // 2


def test_order_of_threads_and_blocks_varies():
    def draw_tickets():
        return tuple(run(f"mov.b64 %counter, {allocate()}; atom.global.add.u32 %x, [%counter], 1;"))

    assert len({draw_tickets() for _ in range(8)}) > 4


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("ld.global.b32 %x, [%word+4];", "thread 31 of block 3 touches 4 bytes"),
        ("ld.global.b32 %x, [%word+-4];", "thread 0 of block 0 touches 4 bytes"),
        ("ld.global.v2.b32 {%x, %i}, [%word];", "misaligned"),
        ("ld.shared.b32 %x, [%own+4];", "thread 31 of block"),
        ("setp.eq.b32 %p, %i, 5; @%p bra SKIP; bar.sync 0; SKIP:", "the same barrier"),
        ("trap;", "traps"),
    ],
)
def test_fault(body, message, capfd):
    with pytest.raises(AssertionError, match="cuStreamSynchronize gave 719"):
        run(body)
    assert message in capfd.readouterr().err


@pytest.mark.parametrize("body", ["ex2.approx.f32 %x, %x;", "add.rz.f32 %x, %x, %x;"])
def test_unknown_instruction(body):
    with pytest.raises(AssertionError, match="cuModuleLoadDataEx gave 218"):
        run(body)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("shl.b32 %x, 1, 32;", 0),
        ("shr.s32 %x, -8, 40;", -1),
        ("bfe.s32 %x, 0x5a0, 4, 4;", -6),
        ("bfi.b32 %x, 0x1f, 0x1000, 4, 4;", 0x10F0),
        ("prmt.b32 %x, 0x80332211, 0x77665544, 0x1b40;", 0x22FF4411),
        ("mul.hi.s32 %x, -65536, 196608;", -3),
        ("div.s32 %x, -2147483648, -1;", -(2**31)),
        ("mov.b32 %x, 0f7F800000; cvt.rzi.s32.f32 %x, %x;", 2**31 - 1),
        ("mov.b32 %x, 0f7FC00000; cvt.rzi.s32.f32 %x, %x;", 0),
    ],
)
def test_edge_of_an_instruction(body, expected):
    assert set(run(body)) == {expected}


def test_streams_are_ordered_only_by_events():
    buffer, writer, reader = allocate(), new_stream(), new_stream()
    launch("mov.b32 %x, 7;", buffer, writer)
    assert set(read(buffer, reader)) == {-1}
    call("cuEventRecord", event := create("cuEventCreate", 2), writer)
    call("cuStreamWaitEvent", reader, event, 0)
    assert set(read(buffer, reader)) == {7}


def test_memory_is_freed_after_its_allocation(capfd):
    buffer, other = create("cuMemAllocAsync", 4, new_stream()), new_stream()
    call("cuMemFreeAsync", buffer, other)
    with pytest.raises(AssertionError, match="gave 719"):
        call("cuStreamSynchronize", other)
    assert "freed before" in capfd.readouterr().err


def test_wait_on_any_stream_ruins_a_capture():
    with (
        pytest.raises(AssertionError, match="cuStreamEndCapture gave 901"),
        capture(new_stream()),
        pytest.raises(AssertionError, match="cuStreamSynchronize gave 900"),
    ):
        call("cuStreamSynchronize", new_stream())


def test_freed_memory_is_gone():
    call("cuMemFreeAsync", buffer := allocate(), 0)
    with pytest.raises(AssertionError, match="gave 719"):
        read(buffer)


@pytest.mark.parametrize("size", [{"blocks": 0}, {"blocks": 4}, {"blocks": 1, "threads": 33}])
def test_launch_past_a_limit(size, monkeypatch):
    monkeypatch.setenv("CUDA_DOUBLE_MAX_GRID", "3")
    with pytest.raises(AssertionError, match="cuLaunchKernel gave 1"):
        run("", **size)


def test_host_cannot_follow_an_address(tmp_path):
    libc = ctypes.CDLL(None, use_errno=True)
    with (tmp_path / "bytes").open("wb") as file:
        assert libc.write(file.fileno(), ctypes.c_void_p(allocate()), 1) == -1
    assert ctypes.get_errno() == errno.EFAULT


@pytest.mark.filterwarnings("error")
def test_pytorch_sees_no_gpu():
    assert not torch.cuda.is_available()


def test_assembler_refuses_an_unresolved_symbol(tmp_path):
    text = KERNEL.format("call.uni absent, ();")
    (tmp_path / "k.ptx").write_text(text.replace(".visible", ".extern .func absent();\n.visible"))
    with pytest.raises(AssertionError, match="Unresolved"):
        assemble(tmp_path / "k.ptx", "-O0")
