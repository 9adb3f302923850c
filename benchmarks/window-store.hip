// A store function that multiplies real output, in single or double precision, by a window.
//
//     fft-bench --length 1024 --batch 65536 --type c2r --store-function window-store.hip --compare plain

__device__ real fetch(const void* output, element at, void* user) {
    return ((const real*)user)[at.index];
}

__device__ void store(void* output, element at, real value, void* user, real weight) {
    ((real*)output)[at.offset] = value * weight;
}
