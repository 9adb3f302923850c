/* Solves Poisson's equation, u_xx + u_yy = f, in a periodic square of side 2 pi. In Fourier space
 * that is a division by -|k|^2, so one convolution plan does it all, in place. */
#include <solfft.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { rows = 24, columns = 32, modes = columns / 2 + 1 };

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

static solfft_plan* plan_solver(void) {
    solfft_description* description = NULL;
    check(solfft_description_create(&description));
    check(solfft_description_set_filter(description, SOLFFT_FILTER_REAL_SPECTRUM, 0, NULL));
    const int64_t lengths[] = {rows, columns};
    solfft_plan* plan = NULL;
    check(solfft_plan_create(&plan, SOLFFT_REAL_CONVOLUTION, SOLFFT_DOUBLE, SOLFFT_IN_PLACE, 2,
                             lengths, 1, description));
    check(solfft_description_destroy(description));
    return plan;
}

int main(void) {
    /* The right-hand side of a solution that we know. */
    const double turn = 2 * acos(-1);
    double exact[rows][columns];
    double grid[rows][columns];
    for (int i = 0; i < rows; ++i)
        for (int j = 0; j < columns; ++j) {
            const double x = turn * j / columns;
            const double y = turn * i / rows;
            exact[i][j] = exp(sin(x)) * cos(3 * y);
            grid[i][j] = (cos(x) * cos(x) - sin(x) - 9) * exact[i][j];
        }

    /* The spectrum of the Green's function. Its 0 at k = 0 picks the solution whose mean is 0. */
    double green[rows][modes];
    for (int i = 0; i < rows; ++i)
        for (int kx = 0; kx < modes; ++kx) {
            const int ky = i <= rows / 2 ? i : i - rows;
            green[i][kx] = kx == 0 && ky == 0 ? 0 : -1.0 / (kx * kx + ky * ky);
        }

    solfft_plan* plan = plan_solver();
    void* data = on_device(grid, sizeof grid);
    void* filter = on_device(green, sizeof green);
    const solfft_arguments arguments = {
        .size = sizeof arguments, .input = data, .output = data, .filter = filter};
    check(solfft_execute_with(plan, &arguments));
    check(solfft_copy_to_host(NULL, grid, data, sizeof grid));
    check(solfft_free(data));
    check(solfft_free(filter));
    check(solfft_plan_destroy(plan));

    double squares = 0;
    for (int i = 0; i < rows; ++i)
        for (int j = 0; j < columns; ++j)
            squares += pow(grid[i][j] - exact[i][j], 2);
    const double error = sqrt(squares / (rows * columns));
    printf("The solution's RMS error is %.1e\n", error);
    return error < 1e-14 ? 0 : 1;
}
