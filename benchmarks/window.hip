// A load function that multiplies real input, in single or double precision, by a window.
//
//     fft-bench --length 1024 --batch 65536 --type r2c --load-function window.hip --compare plain

__device__ real load(const void* input, element at, void* user) {
    const real* window = (const real*)user;
    return ((const real*)input)[at.offset] * window[at.index];
}
