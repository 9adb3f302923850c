// A load function that multiplies complex input, in single or double precision, by a real window.
//
//     fft-bench --length 1024 --batch 32768 --load-function window-complex.hip --compare plain

__device__ complex load(const void* input, element at, void* user) {
    const real weight = ((const real*)user)[at.index];
    const complex value = ((const complex*)input)[at.offset];
    return {value.x * weight, value.y * weight};
}
