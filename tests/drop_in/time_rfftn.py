"""Prints the microseconds of torch.fft.rfftn on each grid, once for each line of its input."""

import json
import statistics
import sys
import time

import torch

GRIDS = [
    ((64, 64, 52), torch.float32),
    ((96, 96, 96), torch.float32),
    ((208, 100, 100), torch.float32),
    ((280, 128, 128), torch.float32),
    ((192, 192, 192), torch.float32),
    ((240, 224, 224), torch.float32),
    ((100, 100, 100), torch.float64),
    ((200, 200, 200), torch.float64),
]
CALLS = 50


def microseconds(run):
    samples = []
    for _ in range(7):
        torch.cuda.synchronize()
        start = time.perf_counter()
        run()
        torch.cuda.synchronize()
        samples.append(1e6 * (time.perf_counter() - start) / CALLS)
    return statistics.median(samples)


def main(module):
    rfftn = __import__(module, fromlist=["rfftn"]).rfftn
    runs = {}
    for shape, dtype in GRIDS:
        x = torch.rand(shape, dtype=dtype, device="cuda")

        def calls(x=x):
            for _ in range(CALLS):
                rfftn(x)

        calls()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            calls()
        name = f"{'x'.join(map(str, shape))} {str(dtype).removeprefix('torch.')}"
        runs |= {f"{name} eager": calls, f"{name} graph": graph.replay}
    print("{}", flush=True)
    for _ in sys.stdin:
        print(json.dumps({name: microseconds(run) for name, run in runs.items()}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
