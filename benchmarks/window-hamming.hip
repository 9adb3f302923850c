// A load function that computes Hamming's window for real input. For timing, any `length`
// that is at least the transform's will do.
//
//     fft-bench --length 1024 --batch 65536 --type r2c --load-function window-hamming.hip --no-user --compare plain

constexpr int length = 1 << 24;
constexpr real step = 2 * 3.14159265358979323846 / length;

__device__ real fetch(const void* input, element at, void* user) {
    return ((const real*)input)[at.offset];
}

__device__ real load(const void* input, element at, void* user, real sample) {
    return sample * (real(0.54) - real(0.46) * cos(step * int(at.index)));
}
