/* A spectrogram in one kernel: 16-bit samples in, power out. The frames overlap where they lie, and
 * neither the windowed samples nor their complex spectra are ever in memory. */
#include <solfft.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { frame = 256, hop = 64, frames = 29, bins = frame / 2 + 1 };
enum { samples = (frames - 1) * hop + frame, amplitude = 10000 };

static const char* const load_windowed =
    "__device__ real load(const void* input, element at, void* window) {\n"
    "    return ((const short*)input)[at.offset] * ((const float*)window)[at.index];\n"
    "}";

static const char* const store_power =
    "__device__ void store(void* output, element at, complex value, void* user) {\n"
    "    ((float*)output)[at.offset] = value.x * value.x + value.y * value.y;\n"
    "}";

static void check(solfft_status status) {
    if (status == SOLFFT_SUCCESS) return;
    fprintf(stderr, "%s\n", solfft_last_error());
    exit(1);
}

static void* on_device(const void* data, int64_t bytes) {
    void* memory = NULL;
    check(solfft_allocate(NULL, &memory, bytes));
    check(solfft_copy_to_device(NULL, memory, data, bytes));
    return memory;
}

static solfft_plan* plan_spectrogram(void) {
    const int64_t length = frame;
    const int64_t stride = 1;
    solfft_description* description = NULL;
    check(solfft_description_create(&description));
    check(solfft_description_set_layout(description, 1, &stride, hop, &stride, bins));
    check(solfft_description_set_load_function(description, load_windowed, sizeof(short)));
    check(solfft_description_set_store_function(description, store_power, sizeof(float)));
    /* With Hann's window, a tone's peak is then the square of its amplitude. */
    check(solfft_description_set_scale(description, 4.0 / frame));
    solfft_plan* plan = NULL;
    check(solfft_plan_create(&plan, SOLFFT_R2C, SOLFFT_SINGLE, SOLFFT_OUT_OF_PLACE, 1, &length,
                             frames, description));
    check(solfft_description_destroy(description));
    return plan;
}

/* One element by its definition, to check against. */
static double direct_power(const int16_t* signal, const float* window, int bin) {
    double x = 0;
    double y = 0;
    for (int i = 0; i < frame; ++i) {
        const double sample = 4.0 / frame * signal[i] * window[i];
        x += sample * cos(2 * acos(-1) * bin * i / frame);
        y += sample * sin(2 * acos(-1) * bin * i / frame);
    }
    return x * x + y * y;
}

int main(void) {
    /* A chirp that rises by 2 bins in each hop, so that it is in bin 2 f + 4 amid frame f. */
    const double turn = 2 * acos(-1);
    int16_t signal[samples];
    for (int i = 0; i < samples; ++i)
        signal[i] = (int16_t)lround(amplitude * cos(turn * i * i / (frame * hop)));
    float window[frame];
    for (int i = 0; i < frame; ++i)
        window[i] = (float)(0.5 - 0.5 * cos(turn * i / frame));

    float power[frames][bins];
    solfft_plan* plan = plan_spectrogram();
    void* input = on_device(signal, sizeof signal);
    void* weights = on_device(window, sizeof window);
    void* output = NULL;
    check(solfft_allocate(NULL, &output, sizeof power));
    const solfft_arguments arguments = {
        .size = sizeof arguments, .input = input, .output = output, .load_user = weights};
    check(solfft_execute_with(plan, &arguments));
    check(solfft_copy_to_host(NULL, power, output, sizeof power));
    check(solfft_free(input));
    check(solfft_free(weights));
    check(solfft_free(output));
    check(solfft_plan_destroy(plan));

    int wrong = 0;
    printf("The peaks are in bins");
    for (int64_t f = 0; f < frames; ++f) {
        int peak = 0;
        for (int k = 0; k < bins; ++k) {
            const double error = fabs(power[f][k] - direct_power(&signal[f * hop], window, k));
            wrong += !(error < 1e-6 * amplitude * amplitude);
            if (power[f][k] > power[f][peak]) peak = k;
        }
        printf(" %d", peak);
        wrong += peak != 2 * f + 4;
    }
    printf("\n%d values are wrong\n", wrong);
    return wrong == 0 ? 0 : 1;
}
