/* Written for cuFFT and linked with it. Only its memory is ours, so that it runs with no GPU. */
#include <cufftXt.h>
#include <solfft.h>

#include <math.h>
#include <stdio.h>

#define EXPECT(condition)                                                                          \
    if (!(condition)) return printf("line %d: not %s\n", __LINE__, #condition)

int main(void) {
    cufftReal signal[2][4] = {{2, 3, -1, 4}, {1, 1, 1, 1}};
    cufftComplex spectrum[2][3];
    void* in = NULL;
    void* out = NULL;
    EXPECT(!solfft_allocate(NULL, &in, sizeof signal) &&
           !solfft_allocate(NULL, &out, sizeof spectrum));
    EXPECT(!solfft_copy_to_device(NULL, in, signal, sizeof signal));

    cufftHandle plan = 0;
    long long n = 4;
    long long bins = 3;
    size_t work_size = 0;
    EXPECT(cufftCreate(&plan) == CUFFT_SUCCESS);
    EXPECT(cufftXtSetGPUs(plan, 2, (int[]){0, 1}) == CUFFT_NOT_SUPPORTED);
    EXPECT(cufftXtMakePlanMany(plan, 1, &n, &n, 1, 4, CUDA_R_32F, &bins, 1, 3, CUDA_C_32F, 2,
                               &work_size, CUDA_C_32F) == CUFFT_SUCCESS);
    EXPECT(cufftExecR2C(plan, in, out) == CUFFT_SUCCESS);
    EXPECT(cufftDestroy(plan) == CUFFT_SUCCESS);
    EXPECT(cufftDestroy(plan) == CUFFT_INVALID_PLAN);

    EXPECT(!solfft_copy_to_host(NULL, spectrum, out, sizeof spectrum));
    EXPECT(hypotf(spectrum[0][1].x - 3, spectrum[0][1].y - 1) < 1e-6);
    EXPECT(hypotf(spectrum[1][0].x - 4, spectrum[1][0].y) < 1e-6);
    return 0;
}
