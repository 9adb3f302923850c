import pytest
from signals import noise, noise_for

import solfft

torch = pytest.importorskip("torch")
NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NO_GPU)])
@pytest.mark.parametrize("s", [(3, 4), (2, 5)])
@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn"])
def test_derivatives_match_finite_differences(name, s, device):
    x = torch.tensor(noise_for(name, (3, 3)), device=device, requires_grad=True)

    def function(x):
        return getattr(solfft, name)(x, s, norm="ortho")

    assert torch.autograd.gradcheck(function, x, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(function, x, fast_mode=True)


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
