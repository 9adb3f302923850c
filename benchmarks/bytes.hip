// A load function for real input of 8-bit integers.
//
//     fft-bench --length 1024 --batch 65536 --type r2c --load-function bytes.hip --ibytes 1 --no-user --compare bare

__device__ real load(const void* input, element at, void* user) {
    return ((const signed char*)input)[at.offset];
}
