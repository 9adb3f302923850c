"""Fast Fourier transforms of NumPy, CuPy and PyTorch arrays, with the interface of scipy.fft."""

from . import _core, scipy_backend
from ._convolution_plan import ConvolutionPlan
from ._convolve import fftconvolve, fftcorrelate
from ._functions import family as _family
from ._functions import next_fast_len
from ._functions import real_to_real_family as _real_to_real_family
from ._plan import Function, Plan
from ._run import clear_plan_cache, plan_cache_info, set_plan_cache_size

__version__ = _core.version

fft, fft2, fftn = _family("fft", "The forward transform")
ifft, ifft2, ifftn = _family("ifft", "The inverse of fft")
rfft, rfft2, rfftn = _family("rfft", "Half the spectrum of real data")
irfft, irfft2, irfftn = _family("irfft", "The inverse of rfft")
hfft, hfft2, hfftn = _family("hfft", "The real spectrum of Hermitian data, given its first half")
ihfft, ihfft2, ihfftn = _family("ihfft", "The inverse of hfft")
dct, dctn = _real_to_real_family("dct", "The discrete cosine transform")
idct, idctn = _real_to_real_family("idct", "The inverse of dct")
dst, dstn = _real_to_real_family("dst", "The discrete sine transform")
idst, idstn = _real_to_real_family("idst", "The inverse of dst")

__all__ = [
    "ConvolutionPlan",
    "Function",
    "Plan",
    "clear_plan_cache",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftconvolve",
    "fftcorrelate",
    "fftn",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "plan_cache_info",
    "rfft",
    "rfft2",
    "rfftn",
    "scipy_backend",
    "set_plan_cache_size",
]
