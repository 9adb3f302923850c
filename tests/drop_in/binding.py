"""cuFFT's interface through ctypes, on memory from solfft_allocate."""

import ctypes
from ctypes import byref, c_int, c_int64, c_size_t, c_void_p

import numpy as np

R2C, C2R, C2C, D2Z, Z2D, Z2Z = 0x2A, 0x2C, 0x29, 0x6A, 0x6C, 0x69
FORWARD, INVERSE = -1, 1
SUCCESS, INVALID_PLAN, INVALID_TYPE, INVALID_VALUE = 0, 1, 3, 4
SETUP_FAILED, INVALID_SIZE, NO_WORKSPACE, NOT_SUPPORTED = 7, 8, 13, 16


def ints(*values):
    return (c_int * len(values))(*values)


def longs(*values):
    return (c_int64 * len(values))(*values)


class Interface:
    """`interface.Plan1d(...)` calls cufftPlan1d or hipfftPlan1d and returns its status."""

    def __init__(self, path, prefix):
        self.prefix = prefix
        self.library = ctypes.CDLL(str(path))
        self.handle = c_int if prefix == "cufft" else c_void_p

    def __getattr__(self, name):
        return getattr(self.library, self.prefix + name)

    def plan(self, form, *arguments):
        handle = self.handle()
        assert getattr(self, form)(byref(handle), *arguments) == SUCCESS
        return handle

    def size(self, function, *arguments):
        size = c_size_t(1)
        assert getattr(self, function)(*arguments, byref(size)) == SUCCESS
        return size.value


class Buffer:
    """A copy of an array on the default device, which passes as a pointer."""

    def __init__(self, solfft, array):
        self._solfft, self._bytes = solfft, c_int64(array.nbytes)
        self._as_parameter_ = c_void_p()
        assert solfft.solfft_allocate(None, byref(self._as_parameter_), self._bytes) == 0
        host = np.ascontiguousarray(array)
        assert solfft.solfft_copy_to_device(None, self, host.ctypes, self._bytes) == 0

    def read(self, dtype):
        host = np.empty(self._bytes.value, "uint8")
        assert self._solfft.solfft_copy_to_host(None, host.ctypes, self, self._bytes) == 0
        return host.view(dtype)

    def __del__(self):
        self._solfft.solfft_free(self)
