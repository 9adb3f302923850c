/* Solves -laplace(u) = f on a periodic grid that is spread over the ranks of mpirun. */
#include <solfft_mpi.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 24, row = 2 * (n / 2 + 1) }; /* in place, real rows are padded */

static void check(solfft_status status) {
    if (status == SOLFFT_SUCCESS) return;
    fprintf(stderr, "%s%s\n", solfft_mpi_last_error(), solfft_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static double squared_wavenumber(int64_t i) { return pow(i <= n / 2 ? i : i - n, 2); }

static void transform(solfft_mpi_plan* plan, double* host, void* device, int64_t bytes) {
    check(solfft_copy_to_device(NULL, device, host, bytes));
    check(solfft_mpi_execute(plan, device, device, NULL));
    check(solfft_copy_to_host(NULL, host, device, bytes));
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);

    /* Space is divided along x. The spectrum stays divided along y, which saves two exchanges. */
    const int64_t lengths[] = {n, n, n}, modes[] = {n, n, n / 2 + 1};
    solfft_mpi_box space, spectrum;
    check(solfft_mpi_slab(&space, MPI_COMM_WORLD, 3, lengths, 0));
    check(solfft_mpi_slab(&spectrum, MPI_COMM_WORLD, 3, modes, 1));
    solfft_mpi_plan *forward, *backward;
    check(solfft_mpi_plan_create(&forward, MPI_COMM_WORLD, SOLFFT_R2C, SOLFFT_DOUBLE,
                                 SOLFFT_IN_PLACE, 3, lengths, 1, &space, &spectrum, NULL));
    check(solfft_mpi_plan_create(&backward, MPI_COMM_WORLD, SOLFFT_C2R, SOLFFT_DOUBLE,
                                 SOLFFT_IN_PLACE, 3, lengths, 1, &spectrum, &space, NULL));
    int64_t bytes;
    void* device;
    check(solfft_mpi_plan_bytes(forward, SOLFFT_MPI_MEMORY_INPUT, &bytes));
    check(solfft_allocate(NULL, &device, bytes));
    double* data = calloc(bytes, 1);

    /* f = 14 cos(x + 2y + 3z), so u is that cosine. */
    for (int64_t x = 0; x < space.length[0]; ++x)
        for (int64_t y = 0; y < n; ++y)
            for (int64_t z = 0; z < n; ++z)
                data[(x * n + y) * row + z] =
                    14 * cos(2 * acos(-1) / n * (space.start[0] + x + 2 * y + 3 * z));
    transform(forward, data, device, bytes);
    for (int64_t x = 0; x < n; ++x)
        for (int64_t y = 0; y < spectrum.length[1]; ++y)
            for (int64_t z = 0; z < row; ++z) {
                const double k2 = squared_wavenumber(x) +
                                  squared_wavenumber(spectrum.start[1] + y) +
                                  squared_wavenumber(z / 2);
                data[(x * spectrum.length[1] + y) * row + z] *= k2 > 0 ? 1 / (k2 * n * n * n) : 0;
            }
    transform(backward, data, device, bytes);
    if (space.start[0] == 0 && space.length[0] > 0)
        printf("u(0, 0, 0) = %.6f\n", data[0]); /* prints: u(0, 0, 0) = 1.000000 */

    free(data);
    check(solfft_free(device));
    check(solfft_mpi_plan_destroy(forward));
    check(solfft_mpi_plan_destroy(backward));
    MPI_Finalize();
    return 0;
}
