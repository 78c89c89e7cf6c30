/* Chooses the side from which to look, by the principal axes of the centres. */
#include "spheres/scene.h"

#include <math.h>
#include <string.h>

enum { SWEEPS = 8 };

/* Below this, the particles are taken to be lined up with the axes on purpose. */
constexpr double least_correlation = 0.05;

/* Sums of products about the mean. */
static void find_spread(const lf_particles *p, double spread[3][3])
{
    double sum[3] = {}, products[3][3] = {{0}};
    for (size_t i = 0; i < p->count; i++) {
        double at[3];
        for (int a = 0; a < 3; a++)
            sum[a] += at[a] = p->positions[3 * i + a] - p->positions[a];
        for (int a = 0; a < 3; a++)
            for (int b = 0; b <= a; b++)
                products[a][b] += at[a] * at[b];
    }
    for (int a = 0; a < 3; a++)
        for (int b = 0; b <= a; b++)
            spread[a][b] = spread[b][a] =
                products[a][b] - sum[a] * sum[b] / fmax((double)p->count, 1);
}

static void turn(double *a, double *b, double angle)
{
    double turned = *a * cos(angle) - *b * sin(angle);
    *b = *a * sin(angle) + *b * cos(angle);
    *a = turned;
}

/* Jacobi's method. It leaves `m` diagonal, having turned the rows of `axes` into its eigenvectors.
 */
static void diagonalise(double m[3][3], double axes[3][3])
{
    for (int step = 0; step < 3 * SWEEPS; step++) {
        int p = step % 3, q = (step + 1) % 3;
        if (m[p][q] == 0) continue;
        double angle = atan(2 * m[p][q] / (m[q][q] - m[p][p])) / 2;
        for (int k = 0; k < 3; k++) {
            turn(&m[p][k], &m[q][k], angle);
            turn(&axes[p][k], &axes[q][k], angle);
        }
        for (int k = 0; k < 3; k++)
            turn(&m[k][p], &m[k][q], angle);
    }
}

static bool are_unrelated(double m[3][3], int p, int q)
{
    return fabs(m[p][q]) <= least_correlation * sqrt(m[p][p] * m[q][q]);
}

void lf_camera_orient(lf_camera *camera, const lf_particles *particles)
{
    double spread[3][3], axes[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    find_spread(particles, spread);
    bool upright = are_unrelated(spread, 0, 2) && are_unrelated(spread, 1, 2);
    bool lined_up = upright && are_unrelated(spread, 0, 1);
    if (!lined_up) diagonalise(spread, axes);
    int thin = 2;
    for (int a = 1; a >= 0; a--)
        if (spread[a][a] < spread[thin][thin]) thin = a;
    int across = thin == 0, up = 3 - thin - across;
    bool flat = spread[thin][thin] <= 1e-3 * fmin(spread[across][across], spread[up][up]);
    if (upright && !flat) {
        memcpy(camera->back, (double[]){0.45, -0.78, 0.43}, sizeof camera->back);
        memcpy(camera->up, (double[]){0, 0, 1}, sizeof camera->up);
        return;
    }
    if (!lined_up && spread[up][up] > spread[across][across]) up = across;
    double sign = thin == 1 ? -1 : 1; /* Seen along y, x should run to the right. */
    for (int a = 0; a < 3; a++) {
        camera->back[a] = sign * axes[thin][a];
        camera->up[a] = axes[up][a];
    }
}
