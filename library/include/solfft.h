/* solfft: fast Fourier transforms on GPUs. C99; no GPU header is needed.
 *
 * The common case is solfft_plan_create, solfft_execute and solfft_plan_destroy. Lengths and
 * strides are slowest axis first, as in FFTW, cuFFT and NumPy. Nothing is normalised unless a scale
 * is set. No call throws, prints or exits, and one that refuses its arguments touches no data.
 */
#ifndef SOLFFT_H
#define SOLFFT_H

#include <stddef.h>
#include <stdint.h>

#define SOLFFT_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define SOLFFT_ENUM_BASE : int /* so that an enum can hold whatever a C caller passes */
extern "C" {
#else
#define SOLFFT_ENUM_BASE
#endif

/* ---- Errors ---- */

typedef enum SOLFFT_ENUM_BASE {
    SOLFFT_SUCCESS = 0,
    SOLFFT_INVALID_ARGUMENT = 1,
    SOLFFT_UNSUPPORTED = 2,
    SOLFFT_BAD_FILE = 3,
    SOLFFT_NO_DEVICE = 4,
    SOLFFT_COMPILE_FAILED = 5,
    SOLFFT_OUT_OF_MEMORY = 6,
    SOLFFT_WORK_BUFFER_TOO_SMALL = 7,
    SOLFFT_DEVICE_FAILED = 8,
    SOLFFT_INTERNAL_ERROR = 9,
} solfft_status;

/** Why this thread's last failing call failed, or "". It lasts until the next one fails. */
SOLFFT_API const char* solfft_last_error(void);

/** The library's version, such as "0.1.0". */
SOLFFT_API const char* solfft_version(void);

/* ---- Plans ---- */

typedef enum SOLFFT_ENUM_BASE {
    SOLFFT_C2C_FORWARD = 0,  /**< exp(-2 pi i j k / n) */
    SOLFFT_C2C_BACKWARD = 1, /**< exp(+2 pi i j k / n) */
    SOLFFT_R2C = 2,          /**< forward; the last axis of the output has n / 2 + 1 elements */
    SOLFFT_C2R = 3,          /**< backward; the lengths are those of the real output */
    /* Real to real, along every axis, as FFTW defines them. */
    SOLFFT_DCT_I = 4,    /**< REDFT00; every length must be at least 2 */
    SOLFFT_DCT_II = 5,   /**< REDFT10 */
    SOLFFT_DCT_III = 6,  /**< REDFT01 */
    SOLFFT_DCT_IV = 7,   /**< REDFT11 */
    SOLFFT_DST_I = 8,    /**< RODFT00 */
    SOLFFT_DST_II = 9,   /**< RODFT10 */
    SOLFFT_DST_III = 10, /**< RODFT01 */
    SOLFFT_DST_IV = 11,  /**< RODFT11 */
    /* These are the sums themselves, with no factor of n. The lengths are those of the input x, and
     * each run takes the filter h. */
    SOLFFT_COMPLEX_CONVOLUTION = 12, /**< y[k] = sum of x[k - j] h[j] */
    SOLFFT_REAL_CONVOLUTION = 13,
    SOLFFT_COMPLEX_CORRELATION = 14, /**< y[k] = sum of x[k + j] conj(h[j]) */
    SOLFFT_REAL_CORRELATION = 15,
} solfft_kind;

/** How numbers are stored. The 16-bit formats are computed in single precision. */
typedef enum SOLFFT_ENUM_BASE {
    SOLFFT_SINGLE = 0,
    SOLFFT_DOUBLE = 1,
    SOLFFT_HALF = 2,
    SOLFFT_BFLOAT16 = 3,
} solfft_precision;

typedef enum SOLFFT_ENUM_BASE {
    SOLFFT_OUT_OF_PLACE = 0,
    SOLFFT_IN_PLACE = 1, /**< packed rows of r2c and c2r are padded to 2 (n / 2 + 1) reals */
} solfft_placement;

typedef enum SOLFFT_ENUM_BASE {
    SOLFFT_BUFFER_INPUT = 0,
    SOLFFT_BUFFER_OUTPUT = 1,
    SOLFFT_BUFFER_WORK = 2,
    SOLFFT_BUFFER_FILTER = 3,
} solfft_buffer;

typedef struct solfft_plan solfft_plan;
typedef struct solfft_description solfft_description;
typedef struct solfft_device solfft_device;

/** Plans and compiles `batch` transforms of `rank` axes. A null description gives packed,
 * interleaved data on the default device. The plan keeps no pointer to any argument and never
 * changes, so many threads may run it at once. On failure `*plan` is null. */
SOLFFT_API solfft_status solfft_plan_create(solfft_plan** plan, solfft_kind kind,
                                            solfft_precision precision, solfft_placement placement,
                                            int rank, const int64_t* lengths, int64_t batch,
                                            const solfft_description* description);

/** The work buffer that solfft_plan_create's plan for these arguments would need. It compiles
 * nothing and allocates no device memory. */
SOLFFT_API solfft_status solfft_estimate_work_bytes(int64_t* bytes, solfft_kind kind,
                                                    solfft_precision precision,
                                                    solfft_placement placement, int rank,
                                                    const int64_t* lengths, int64_t batch,
                                                    const solfft_description* description);

/** No other call may be using the plan, and no graph that holds it may be replayed. Runs that are
 * already enqueued still finish. Null is allowed. */
SOLFFT_API solfft_status solfft_plan_destroy(solfft_plan* plan);

/** Enqueues the transform on a hipStream_t or cudaStream_t; null is the default stream. It compiles
 * nothing, allocates nothing and does not wait, so it can be captured in a graph. The pointers are
 * the device's, aligned to one real number; in place, they are equal. Runs that need the plan's own
 * work buffer queue behind one another. */
SOLFFT_API solfft_status solfft_execute(const solfft_plan* plan, const void* input, void* output,
                                        void* stream);

/** All that one run can be given. Zero it, set `size`, and then set what you need. */
typedef struct solfft_arguments {
    size_t size;            /**< sizeof(solfft_arguments), which lets later versions add members */
    const void* input;      /**< of planar data, the real parts */
    const void* input_imag; /**< of planar data, the imaginary parts */
    void* output;
    void* output_imag;
    void* work; /**< aligned to 16 bytes and used by one run at a time; null for the plan's own */
    int64_t work_bytes;
    void* stream;
    const void* filter; /**< of a convolution or a correlation */
    void* load_user;    /**< passed as it is to the load function */
    void* store_user;
} solfft_arguments;

/** solfft_execute with planar data, the caller's work buffer, a filter or user pointers. */
SOLFFT_API solfft_status solfft_execute_with(const solfft_plan* plan,
                                             const solfft_arguments* arguments);

/** The size that a buffer must have: for planar data, each of its two arrays; in place, enough for
 * both input and output. Most plans need no work buffer. */
SOLFFT_API solfft_status solfft_plan_bytes(const solfft_plan* plan, solfft_buffer buffer,
                                           int64_t* bytes);

/** The `rank` lengths of the transform. They are those given, except in a linear convolution,
 * which pads them. A filter's spectrum has these lengths. */
SOLFFT_API solfft_status solfft_plan_lengths(const solfft_plan* plan, int rank, int64_t* lengths);

/** For people: where the plan came from, its tree and its kernels. It lasts as long as the plan. */
SOLFFT_API solfft_status solfft_plan_explain(const solfft_plan* plan, const char** text);

/** The least length of at least `length` that is fast. For a real kind, that is on the last axis.
 */
SOLFFT_API solfft_status solfft_next_fast_length(solfft_kind kind, int64_t length, int64_t* fast);

/* ---- Descriptions: all that is optional in a plan. Setters copy their arguments. ---- */

typedef enum SOLFFT_ENUM_BASE {
    SOLFFT_INTERLEAVED = 0, /**< and all real data */
    SOLFFT_PLANAR = 1,
} solfft_storage;

typedef enum SOLFFT_ENUM_BASE {
    SOLFFT_WORK_OF_PLAN = 0,   /**< the plan allocates a work buffer if it needs one */
    SOLFFT_WORK_OF_CALLER = 1, /**< it never does, and each run supplies one */
} solfft_work_owner;

SOLFFT_API solfft_status solfft_description_create(solfft_description** description);

/** Null is allowed. */
SOLFFT_API solfft_status solfft_description_destroy(solfft_description* description);

/** The stride of each axis, and the distance from one transform of the batch to the next. They
 * count elements of their own side: real numbers or complex ones. None may be negative, and the
 * output must not overlap itself. A rank of 0 restores the default, which is packed. */
SOLFFT_API solfft_status solfft_description_set_layout(solfft_description* description, int rank,
                                                       const int64_t* input_strides,
                                                       int64_t input_distance,
                                                       const int64_t* output_strides,
                                                       int64_t output_distance);

/** Further batch loops, for any axes of any array. Messages count them from 1, `batch` being 0. */
SOLFFT_API solfft_status solfft_description_set_loops(solfft_description* description, int count,
                                                      const int64_t* lengths,
                                                      const int64_t* input_strides,
                                                      const int64_t* output_strides);

SOLFFT_API solfft_status solfft_description_set_storage(solfft_description* description,
                                                        solfft_storage input,
                                                        solfft_storage output);

/** Multiplies the result, at no extra pass. The default is 1. */
SOLFFT_API solfft_status solfft_description_set_scale(solfft_description* description,
                                                      double scale);

/** If not 0, an out-of-place plan may use its input as scratch. By default it never writes it. */
SOLFFT_API solfft_status solfft_description_set_may_overwrite_input(solfft_description* description,
                                                                    int allowed);

SOLFFT_API solfft_status solfft_description_set_work_owner(solfft_description* description,
                                                           solfft_work_owner owner);

/** Takes the fastest plan whose work buffer is no larger. If there is none, solfft_plan_create
 * returns SOLFFT_WORK_BUFFER_TOO_SMALL. The default is INT64_MAX. */
SOLFFT_API solfft_status solfft_description_set_max_work_bytes(solfft_description* description,
                                                               int64_t bytes);

/** `map` is a file, a built-in map's name, "none", or null for the maps of SOLFFT_MAP_PATH and then
 * the built-in ones. `arch` names the entries to use; null means a one-arch file's, or else the
 * device's. */
SOLFFT_API solfft_status solfft_description_set_map(solfft_description* description,
                                                    const char* map, const char* arch);

SOLFFT_API solfft_status solfft_description_set_device(solfft_description* description,
                                                       const solfft_device* device);

/* ---- Descriptions: the work around a transform, which is fused into it ---- */

/** The input holds only `counts[i]` elements of each axis, from `firsts[i]`. The rest are zeros,
 * which are not read and take no room. `firsts` may be null for 0. A range may go round the end of
 * an axis that is not halved, as from -3, and is then stored in rising order: 0, 1, 2, -3, -2, -1.
 * A rank of 0 restores the default, which is the whole of each axis. */
SOLFFT_API solfft_status solfft_description_set_input_range(solfft_description* description,
                                                            int rank, const int64_t* firsts,
                                                            const int64_t* counts);

/** The same for the output: the rest of the result is not written. */
SOLFFT_API solfft_status solfft_description_set_output_range(solfft_description* description,
                                                             int rank, const int64_t* firsts,
                                                             const int64_t* counts);

/** A DCT or DST for each axis, in place of the plan's, which must be one of them too. A rank of 0
 * restores the default. */
SOLFFT_API solfft_status solfft_description_set_axis_kinds(solfft_description* description,
                                                           int rank, const solfft_kind* kinds);

/** If not 0, a DCT or DST weighs its end points by sqrt(2), as SciPy's orthogonalize does. Its
 * matrix is then orthogonal, up to a scale. */
SOLFFT_API solfft_status solfft_description_set_orthogonal(solfft_description* description,
                                                           int orthogonal);

/** The part of a convolution that is wanted, for n inputs and m samples of the filter. All but the
 * first are linear, and as in SciPy. They set the ranges themselves. */
typedef enum SOLFFT_ENUM_BASE {
    SOLFFT_MODE_CIRCULAR = 0, /**< n outputs; m is at most n */
    SOLFFT_MODE_FULL = 1,     /**< n + m - 1; a correlation's first is that of k = 1 - m */
    SOLFFT_MODE_SAME = 2,     /**< the n of those from (m - 1) / 2 */
    SOLFFT_MODE_VALID = 3,    /**< the n - m + 1 of those from m - 1; m is at most n */
} solfft_mode;

SOLFFT_API solfft_status solfft_description_set_mode(solfft_description* description,
                                                     solfft_mode mode);

/** A filter is packed and interleaved. With 16-bit data it is in single precision. */
typedef enum SOLFFT_ENUM_BASE {
    SOLFFT_FILTER_SAMPLES = 0,  /**< real or complex like the input; each run transforms them */
    SOLFFT_FILTER_SPECTRUM = 1, /**< as SOLFFT_C2C_FORWARD or SOLFFT_R2C makes it of them */
    SOLFFT_FILTER_REAL_SPECTRUM = 2, /**< the same, with a real number for each element */
} solfft_filter_form;

/** `lengths` count the filter's samples, whatever its form. With a rank of 0 they are the input's.
 * The default is that, as samples. */
SOLFFT_API solfft_status solfft_description_set_filter(solfft_description* description,
                                                       solfft_filter_form form, int rank,
                                                       const int64_t* lengths);

/** The elements from one filter to the next: along the batch, and then along each further loop.
 * With 0, which is the default for those not given, the loop shares one filter. */
SOLFFT_API solfft_status solfft_description_set_filter_distances(solfft_description* description,
                                                                 int count,
                                                                 const int64_t* distances);

/** Source text, with no #include, that is compiled into the first pass and does its reading:
 *
 *     __device__ real load(const void* input, element at, void* user) { ... }
 *
 * For a complex input it returns `complex`, which has the members x and y. `real` is float, or
 * double in a plan of that precision. `at` has three long long members: the element's `offset` by
 * the layout, its `index` in one packed transform, and the number of its `batch`. The function is
 * never called for a declared zero, and may be called more than once for any other element. If it
 * does not compile, planning returns SOLFFT_COMPILE_FAILED with the compiler's message. A null
 * source restores the default.
 *
 * The array may hold any type: `element_bytes` is what one unit of the offset takes, up to 256. It
 * is 0 if there is no such size, and the array may then be null. In place it must be the size of
 * the plan's own element, and a function may touch no other element.
 *
 * On a GPU, a load that divides, branches or calls the likes of cos is faster if it leaves its
 * reading to a `fetch` in the same source, whose result it takes as a fourth argument. T is any
 * type of plain data:
 *
 *     __device__ T fetch(const void* input, element at, void* user) { ... } */
SOLFFT_API solfft_status solfft_description_set_load_function(solfft_description* description,
                                                              const char* source,
                                                              int64_t element_bytes);

/** The same for the last pass. It is called exactly once for each element of the output:
 *
 *     __device__ void store(void* output, element at, complex value, void* user) { ... }
 *
 * One that also reads memory is faster with a `fetch` of its own, as above, whose result it takes
 * as a fifth argument. */
SOLFFT_API solfft_status solfft_description_set_store_function(solfft_description* description,
                                                               const char* source,
                                                               int64_t element_bytes);

/* ---- Devices. Wherever one is asked for, null means the default device. ---- */

/** `name` is auto, hip, cuda, cpu or emulator, with an optional :INDEX. Null opens the default
 * device: that of SOLFFT_DEVICE, or else the first that works. SOLFFT_THREADS gives the number of
 * threads of cpu, whose default is all cores. */
SOLFFT_API solfft_status solfft_device_open(solfft_device** device, const char* name);

/** Its plans, memory and streams stay valid. Null is allowed. */
SOLFFT_API solfft_status solfft_device_close(solfft_device* device);

/** Such as "cuda:0 (NVIDIA H100 80GB HBM3)". It lasts until this thread asks again. */
SOLFFT_API solfft_status solfft_device_name(const solfft_device* device, const char** name);

/* These let a program do without a GPU SDK. Memory and streams from an SDK serve just as well. */

SOLFFT_API solfft_status solfft_allocate(const solfft_device* device, void** memory, int64_t bytes);

/** Null is allowed. */
SOLFFT_API solfft_status solfft_free(void* memory);

/** Both copies follow the work on the default stream, and return when they are complete. */
SOLFFT_API solfft_status solfft_copy_to_device(const solfft_device* device, void* destination,
                                               const void* source, int64_t bytes);
SOLFFT_API solfft_status solfft_copy_to_host(const solfft_device* device, void* destination,
                                             const void* source, int64_t bytes);

/** A stream that does not synchronise with the default one. */
SOLFFT_API solfft_status solfft_stream_create(const solfft_device* device, void** stream);

/** Null is allowed. */
SOLFFT_API solfft_status solfft_stream_destroy(void* stream);

/** Waits for the work on a stream. */
SOLFFT_API solfft_status solfft_synchronize(const solfft_device* device, void* stream);

#ifdef __cplusplus
}
#endif

#undef SOLFFT_ENUM_BASE

#endif
