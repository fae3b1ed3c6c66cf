"""Programs at the limits of real drivers, which the stand-ins do not all enforce."""

import numpy as np
from harness import assert_matches, run


def test_kernel_with_more_than_4_kb_of_parameters(gpu, rng, loaded_ptx):
    count, shape = 72, (2, 1, 1, 2, 1, 1, 1, 3)
    t = f"tensor<{'?x' * len(shape)}i32>"
    arguments = ", ".join(f"%x{k}: {t}" for k in range(1, count))
    sums = "\n".join(f"%s{k} = tx.add %s{k - 1}, %x{k} : {t}" for k in range(1, count))
    text = f"func.func @main(%s0: {t}, {arguments}) -> {t} {{ {sums} return %s{count - 1} : {t} }}"
    inputs = [rng.integers(-99, 99, shape, np.int32) for _ in range(count)]
    (total,) = run(text, inputs, gpu)
    assert_matches(total, sum(inputs))
    # ptxas gets this file after the test.
    if gpu == "cuda":
        (path,) = loaded_ptx.iterdir()
        assert "_param_550" in path.read_text()
