/* solfft_mpi: 2D and 3D transforms of a grid that is spread over the ranks of MPI. C99; MPI 3.
 *
 * Each rank names the box that it holds before the transform and the box that it wants after it.
 * Kinds, signs, the order of axes and devices are those of solfft.h. A call that is marked
 * collective is made by every rank, and gives every rank the same status and the same sentence.
 */
#ifndef SOLFFT_MPI_H
#define SOLFFT_MPI_H

#include <mpi.h>
#include <solfft.h>

#ifdef __cplusplus
#define SOLFFT_ENUM_BASE : int
extern "C" {
#else
#define SOLFFT_ENUM_BASE
#endif

/** Why this thread's last failing call of this header failed, or "". */
SOLFFT_API const char* solfft_mpi_last_error(void);

/* ---- Boxes ---- */

/** The elements from `start` up to, but not including, `start + length`, slowest axis first. In 2D
 * the third entries are not read. A box with a length of 0 holds nothing. */
typedef struct solfft_mpi_box {
    int64_t start[3];
    int64_t length[3];
} solfft_mpi_box;

/* These give the calling rank its part of a balanced division, and send no message. On the complex
 * side of a real transform, pass n / 2 + 1 as the last length. */

/** Only `split_axis` is divided. */
SOLFFT_API solfft_status solfft_mpi_slab(solfft_mpi_box* box, MPI_Comm comm, int dimensions,
                                         const int64_t* lengths, int split_axis);

/** Every axis but `whole_axis` is divided. */
SOLFFT_API solfft_status solfft_mpi_pencil(solfft_mpi_box* box, MPI_Comm comm, int dimensions,
                                           const int64_t* lengths, int whole_axis);

/** Every axis is divided, as far as the number of ranks has factors. */
SOLFFT_API solfft_status solfft_mpi_brick(solfft_mpi_box* box, MPI_Comm comm, int dimensions,
                                          const int64_t* lengths);

/* ---- Plans ---- */

typedef struct solfft_mpi_plan solfft_mpi_plan;
typedef struct solfft_mpi_description solfft_mpi_description;

/** Collective. Plans and compiles `batch` transforms in single or double precision. The boxes of
 * each side must cover its grid exactly once, and all else is equal on every rank. A null
 * description gives packed boxes on the default device; in place, whole real rows are padded to
 * 2 (n / 2 + 1) numbers. The plan keeps no pointer to any argument. On failure `*plan` is null. */
SOLFFT_API solfft_status solfft_mpi_plan_create(solfft_mpi_plan** plan, MPI_Comm comm,
                                                solfft_kind kind, solfft_precision precision,
                                                solfft_placement placement, int dimensions,
                                                const int64_t* lengths, int64_t batch,
                                                const solfft_mpi_box* input,
                                                const solfft_mpi_box* output,
                                                const solfft_mpi_description* description);

/** Collective. Null is allowed, if every rank passes it. */
SOLFFT_API solfft_status solfft_mpi_plan_destroy(solfft_mpi_plan* plan);

/** Collective, and for one thread at a time. It follows the work on `stream`, and returns when the
 * output is complete. The pointers are the device's; in place, they are equal. An array of 0 bytes
 * may be null. A rank whose `plan` is null cannot reach the others, and fails alone. */
SOLFFT_API solfft_status solfft_mpi_execute(solfft_mpi_plan* plan, const void* input, void* output,
                                            void* stream);

typedef enum SOLFFT_ENUM_BASE {
    SOLFFT_MPI_MEMORY_INPUT = 0, /**< the caller's array; in place, enough for both sides */
    SOLFFT_MPI_MEMORY_OUTPUT = 1,
    SOLFFT_MPI_MEMORY_DEVICE = 2,  /**< the buffers that the plan has allocated on the device */
    SOLFFT_MPI_MEMORY_STAGING = 3, /**< and those on the host, for messages */
} solfft_mpi_memory;

/** On the calling rank. */
SOLFFT_API solfft_status solfft_mpi_plan_bytes(const solfft_mpi_plan* plan,
                                               solfft_mpi_memory memory, int64_t* bytes);

/** How many times one run redistributes the grid. */
SOLFFT_API solfft_status solfft_mpi_plan_exchanges(const solfft_mpi_plan* plan, int* count);

/** What the last run took on the calling rank. Exchanges include packing, staging and waiting. */
SOLFFT_API solfft_status solfft_mpi_plan_seconds(const solfft_mpi_plan* plan, double* compute,
                                                 double* exchange);

/** For people: the calling rank's phases and boxes. It lasts as long as the plan. */
SOLFFT_API solfft_status solfft_mpi_plan_explain(const solfft_mpi_plan* plan, const char** text);

/* ---- Descriptions: all that is optional in a plan. Setters copy their arguments. ---- */

SOLFFT_API solfft_status solfft_mpi_description_create(solfft_mpi_description** description);

/** Null is allowed. */
SOLFFT_API solfft_status solfft_mpi_description_destroy(solfft_mpi_description* description);

/* The next three may differ from rank to rank. */

SOLFFT_API solfft_status solfft_mpi_description_set_device(solfft_mpi_description* description,
                                                           const solfft_device* device);

/** As solfft_description_set_layout, for this rank's boxes: each array begins with its box's first
 * element. The axes may lie in any order and have gaps, but each stride must clear the smaller
 * ones. Null strides leave that side packed. */
SOLFFT_API solfft_status solfft_mpi_description_set_layout(
    solfft_mpi_description* description, int dimensions, const int64_t* input_strides,
    int64_t input_distance, const int64_t* output_strides, int64_t output_distance);

typedef enum SOLFFT_ENUM_BASE {
    SOLFFT_MPI_TRANSPORT_AUTO = 0,   /**< device buffers if MPI says that it takes them */
    SOLFFT_MPI_TRANSPORT_DEVICE = 1, /**< device buffers: the caller knows that MPI takes them */
    SOLFFT_MPI_TRANSPORT_STAGED = 2, /**< copies on the host */
} solfft_mpi_transport;

SOLFFT_API solfft_status solfft_mpi_description_set_transport(solfft_mpi_description* description,
                                                              solfft_mpi_transport transport);

/* The rest must be equal on every rank. */

/** Multiplies the result, at no extra pass. The default is 1. */
SOLFFT_API solfft_status solfft_mpi_description_set_scale(solfft_mpi_description* description,
                                                          double scale);

/** If not 0, an out-of-place plan may use its input as scratch. By default it never writes it. */
SOLFFT_API solfft_status
solfft_mpi_description_set_may_overwrite_input(solfft_mpi_description* description, int allowed);

/** A rank exchanges and transforms its box in slices of at most this size, or of one line or plane.
 * Larger slices take more memory and fewer messages. The default, 0, is a sixteenth of the rank's
 * share of the data, and at least 256 KiB. A plan gives up speed to keep a rank's arrays and
 * buffers within three shares or 48 slices, whichever is more. */
SOLFFT_API solfft_status solfft_mpi_description_set_slice_bytes(solfft_mpi_description* description,
                                                                int64_t bytes);

#ifdef __cplusplus
}
#endif

#undef SOLFFT_ENUM_BASE

#endif
