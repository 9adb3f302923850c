import pytest


class Arrays:
    """Moves data between NumPy and one library on one device."""

    def __init__(self, name):
        self.name = name
        self.module = pytest.importorskip(name.split("-")[0])
        if name == "torch-cuda" and not self.module.cuda.is_available():
            pytest.skip("needs a GPU")

    def put(self, x):
        if self.name.startswith("torch"):
            return self.module.tensor(x, device=self.name.removeprefix("torch-"))
        return self.module.array(x)

    def get(self, x):
        if self.name.startswith("torch"):
            return x.numpy(force=True)
        return x.get() if self.name == "cupy" else x


@pytest.fixture(params=["numpy", "torch-cpu", "torch-cuda", "cupy"])
def arrays(request):
    return Arrays(request.param)
