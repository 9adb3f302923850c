/* Finds the frequency of a tone with a real transform, on whatever device there is. */
#include <solfft.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { samples = 1000, bins = samples / 2 + 1 };

static void check(solfft_status status) {
    if (status == SOLFFT_SUCCESS) return;
    fprintf(stderr, "%s\n", solfft_last_error());
    exit(1);
}

int main(void) {
    float signal[samples];
    float spectrum[bins][2];
    for (int i = 0; i < samples; ++i)
        signal[i] = (float)(3 * cos(2 * acos(-1) * 50 * i / samples));

    const int64_t length = samples;
    solfft_plan* plan = NULL;
    check(solfft_plan_create(&plan, SOLFFT_R2C, SOLFFT_SINGLE, SOLFFT_OUT_OF_PLACE, 1, &length, 1,
                             NULL));

    /* Null is the default device. Pointers from hipMalloc or cudaMalloc would do as well. */
    void* input = NULL;
    void* output = NULL;
    check(solfft_allocate(NULL, &input, sizeof signal));
    check(solfft_allocate(NULL, &output, sizeof spectrum));
    check(solfft_copy_to_device(NULL, input, signal, sizeof signal));
    check(solfft_execute(plan, input, output, NULL));
    check(solfft_copy_to_host(NULL, spectrum, output, sizeof spectrum));

    int peak = 0;
    for (int k = 1; k < bins; ++k)
        if (hypotf(spectrum[k][0], spectrum[k][1]) > hypotf(spectrum[peak][0], spectrum[peak][1]))
            peak = k;
    printf("The tone is in bin %d, with amplitude %.3f\n", peak,
           2 * hypotf(spectrum[peak][0], spectrum[peak][1]) / samples);

    check(solfft_free(input));
    check(solfft_free(output));
    check(solfft_plan_destroy(plan));
    return 0;
}
