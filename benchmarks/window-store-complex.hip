// A store function that multiplies complex output, in single or double precision, by a real window.
//
//     fft-bench --length 1024 --batch 32768 --store-function window-store-complex.hip --compare plain

__device__ real fetch(const void* output, element at, void* user) {
    return ((const real*)user)[at.index];
}

__device__ void store(void* output, element at, complex value, void* user, real weight) {
    ((complex*)output)[at.offset] = {value.x * weight, value.y * weight};
}
