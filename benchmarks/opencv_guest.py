"""OpenCV on the resize workloads, in both layouts that it takes, and with no conversion timed."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np
from contest import Array, Call, Contest, Contestant

# OpenCV has no antialiased linear filter; its users shrink with INTER_AREA.
FILTERS = {
    "resize_linear": cv2.INTER_LINEAR,
    "resize_cubic": cv2.INTER_CUBIC,
    "resize_antialias": cv2.INTER_AREA,
}


def invite_opencv(contest: Contest, threads: int) -> dict[str, Contestant]:
    if contest.name not in FILTERS:
        return {}
    cv2.setNumThreads(threads)
    shape = contest.peers["PyTorch"].run(contest.inputs).shape
    resize = partial(cv2.resize, dsize=(shape[3], shape[2]), interpolation=FILTERS[contest.name])
    pool = ThreadPoolExecutor(threads)

    def bind_pixels(inputs: Sequence[Array]) -> Call:
        return partial(resize, np.ascontiguousarray(inputs[0][0].transpose(1, 2, 0)))

    def resize_planes(image: Array) -> Array:
        result = np.empty(shape, image.dtype)

        def resize_share(first: int, step: int) -> None:
            for channel in range(first, shape[1], step):
                resize(image[0, channel], dst=result[0, channel])

        # OpenCV uses its own threads only on large planes.
        if shape[2] * shape[3] >= threads << 16:
            resize_share(0, 1)
        else:
            list(pool.map(partial(resize_share, step=threads), range(threads)))
        return result

    return {
        "OpenCV planar": Contestant(lambda inputs: partial(resize_planes, *inputs)),
        "OpenCV interleaved": Contestant(bind_pixels, lambda y: y.transpose(2, 0, 1)[None]),
    }
