import pytest
from signals import noise, noise_for

import solfft

torch = pytest.importorskip("torch")
NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
ON_EACH_DEVICE = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NO_GPU)])


def check_derivatives(function, device, *arrays):
    tensors = [torch.tensor(x, device=device, requires_grad=True) for x in arrays]
    assert torch.autograd.gradcheck(function, tensors, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(function, tensors, fast_mode=True)


@ON_EACH_DEVICE
@pytest.mark.parametrize("s", [(3, 4), (2, 5)])
@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn"])
def test_derivatives_match_finite_differences(name, s, device):
    function = getattr(solfft, name)
    check_derivatives(lambda x: function(x, s, norm="ortho"), device, noise_for(name, (3, 3)))


@ON_EACH_DEVICE
@pytest.mark.parametrize("norm, dtype", [(None, "float64"), ("ortho", "complex128")])
@pytest.mark.parametrize("type", [1, 2, 3, 4])
@pytest.mark.parametrize("function", [solfft.dctn, solfft.dstn])
def test_derivatives_of_a_dct_or_dst(function, type, norm, dtype, device):
    check_derivatives(lambda x: function(x, type, (2, 5), norm=norm), device, noise((3, 3), dtype))


@ON_EACH_DEVICE
@pytest.mark.parametrize("mode", ["full", "same", "valid", "circular"])
@pytest.mark.parametrize("function", [solfft.fftconvolve, solfft.fftcorrelate])
@pytest.mark.parametrize(
    "x, h, axes",
    [
        (noise((2, 7)), noise((1, 4), seed=2), 1),
        (noise((1, 3, 4), "float64"), noise((2, 2, 3), "float64", seed=2), (1, 2)),
    ],
)
def test_derivatives_of_a_convolution(x, h, axes, function, mode, device):
    check_derivatives(lambda x, h: function(x, h, mode, axes), device, x, h)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("function", [solfft.fftconvolve, solfft.fftcorrelate])
def test_derivatives_with_a_longer_filter_of_another_type(function, mode):
    check_derivatives(lambda x, h: function(x, h, mode), "cpu", noise(3, "float64"), noise(8))


def test_what_has_no_derivative_says_so():
    x = torch.tensor(noise((3, 4)))
    weight = x.clone().requires_grad_()
    source = "__device__ complex load(const void*, element, void*) { return {1, 0}; }"
    for call in (
        lambda: solfft.ConvolutionPlan(x, weight),
        lambda: solfft.ConvolutionPlan(x, x)(weight),
        lambda: solfft.Plan("fft", x, load=solfft.Function(source))(weight),
        lambda: solfft.Plan("fft", x, load=solfft.Function(source, user=weight)),
    ):
        with pytest.raises(ValueError, match="cannot be differentiated"):
            call()


def test_libraries_are_not_mixed():
    with pytest.raises(TypeError, match="in2 is a .*ndarray.*, but the input is a .*Tensor"):
        solfft.fftconvolve(torch.ones(3), noise(3))


def test_a_plan_and_a_real_input_are_differentiated():
    x = torch.tensor(noise((3, 4), "float64"), requires_grad=True)
    assert torch.autograd.gradcheck(solfft.Plan("fft", x), x)
    expected = torch.func.grad(lambda x: torch.fft.fftn(x).abs().sum())(x)
    torch.testing.assert_close(torch.func.grad(lambda x: solfft.fftn(x).abs().sum())(x), expected)
    with torch.no_grad():
        assert not solfft.fftn(x).requires_grad


def test_out_never_hides_a_gradient():
    x = torch.tensor(noise((3, 4)))
    weight = x.clone().requires_grad_()
    plan = solfft.Plan("fft", x)
    for given, out in ((weight, x), (x, weight)):
        with pytest.raises(ValueError, match="cannot be differentiated"):
            plan(given, out=out)

    loss = (weight * x).real.sum()
    plan(x.clone(), out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_bfloat16_is_promoted():
    x = torch.tensor(noise((3, 4), "float32")).bfloat16()
    torch.testing.assert_close(solfft.fft(x), torch.fft.fft(x.float()))


@pytest.mark.parametrize("x", [torch.eye(2).to_sparse(), torch.ones(2, device="meta")])
def test_tensors_without_plain_memory_are_refused(x):
    with pytest.raises(TypeError, match="must be dense, on cpu or cuda"):
        solfft.fft(x)
