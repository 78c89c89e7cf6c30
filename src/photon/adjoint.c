/* Products of the fields of sources and detectors, cell by cell. */
#include <lightfast/adjoint.h>

#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"
#include "photon/scene.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

typedef struct multiplier {
    const lf_scene *scene;
    const lf_result *result;
    lf_adjoint_kind kind;
    size_t cells, sources;
    double table_g;  /* The mean cosine of the table that replaces every medium's g, or NaN. */
    float *fluences; /* For each source, cell and part. */
    float *factors;  /* For a grid's gradients: each cell's from its medium, or NaN outside. */
    lf_adjoint *out;
} multiplier;

/* The fields of one source and one detector, and the place of their product. */
typedef struct pair {
    const multiplier *m;
    const float *fields[2];
    float *product;
} pair;

static double complex fluence(const pair *p, int which, size_t cell)
{
    size_t parts = p->m->result->shape.parts;
    const float *value = p->fields[which] + cell * parts;
    return parts > 1 ? value[0] + I * (double)value[1] : value[0];
}

static void add(const pair *p, size_t cell, double complex value)
{
    const lf_adjoint *out = p->m->out;
    p->product[cell] += (float)creal(value);
    if (out->shape.parts > 1) p->product[cell + out->count / 2] += (float)cimag(value);
}

static double table_mean_cosine(const lf_scene *scene)
{
    size_t first = scene->world.phase_at, steps = scene->world.phase_steps;
    double sum = 0;
    for (size_t i = first; i < first + steps; i++)
        sum += (scene->samples[i] + scene->samples[i + 1]) / 2;
    return steps ? sum / (double)steps : NAN;
}

/* Where light does not diffuse, D has no derivative. */
static double medium_factor(const multiplier *m, lf_medium medium)
{
    if (m->kind == LF_ADJOINT_DIFFUSION) return 1;
    double reduced = 1 - (isnan(m->table_g) ? medium.g : m->table_g);
    double divisor = 3 * reduced * medium.mus * medium.mus;
    if (m->kind == LF_ADJOINT_MUSP) divisor *= reduced;
    return divisor > 0 ? 1 / divisor : 0;
}

static void multiply_values(const pair *p)
{
    const lf_scene *scene = p->m->scene;
    const double *edges = scene->info.cell_edges, unit_mm3 = pow(scene->def.unit_mm, 3);
    for (size_t cell = 0; cell < p->m->cells; cell++) {
        double inverse = scene->info.basis == LF_BASIS_GRID ? 1 / (edges[0] * edges[1] * edges[2])
                                                            : scene->mesh.inverse_volumes[cell];
        if (inverse > 0)
            add(p, cell, -unit_mm3 / inverse * fluence(p, 0, cell) * fluence(p, 1, cell));
    }
}

/* The weights of the values from two cells before to two after, in a derivative of second order if
 * the tissue has the room. Beyond its edge the field is not continued, so it is not used. */
static const double *stencil(const multiplier *m, size_t cell, size_t stride, size_t size)
{
    static const double central[5] = {0, -0.5, 0, 0.5, 0}, none[5] = {};
    static const double one_sided[2][2][5] = {{{0, -1, 1, 0, 0}, {0.5, -2, 1.5, 0, 0}},
                                              {{0, 0, -1, 1, 0}, {0, 0, -1.5, 2, -0.5}}};
    size_t place = cell / stride % size, before = 0, after = 0;
    while (before < 2 && before < place && !isnan(m->factors[cell - (before + 1) * stride]))
        before++;
    while (after < 2 && place + after + 1 < size && !isnan(m->factors[cell + (after + 1) * stride]))
        after++;
    if (before && after) return central;
    return before + after ? one_sided[after > 0][before + after - 1] : none;
}

static void multiply_grid_gradients(const pair *p)
{
    const multiplier *m = p->m;
    const lf_scene_info *info = &m->scene->info;
    const double *edges = info->cell_edges;
    const double volume = edges[0] * edges[1] * edges[2] * m->scene->def.unit_mm;
    for (size_t cell = 0; cell < m->cells; cell++) {
        if (isnan(m->factors[cell])) continue;
        double complex sum = 0;
        for (size_t axis = 0, stride = 1; axis < 3; stride *= info->cells[axis++]) {
            const double *weights = stencil(m, cell, stride, info->cells[axis]);
            double complex slopes[2] = {};
            for (size_t i = 0; i < 5; i++)
                for (int which = 0; which < 2 && weights[i] != 0; which++)
                    slopes[which] += weights[i] * fluence(p, which, cell + i * stride - 2 * stride);
            sum += slopes[0] * slopes[1] / (edges[axis] * edges[axis]);
        }
        add(p, cell, -volume * m->factors[cell] * sum);
    }
}

/* The mean over an element of the product of two fields that are linear in it. */
static double complex mean_product(const pair *p, const uint32_t nodes[4])
{
    double complex sums[2] = {}, own = 0;
    for (int corner = 0; corner < 4; corner++) {
        sums[0] += fluence(p, 0, nodes[corner]);
        sums[1] += fluence(p, 1, nodes[corner]);
        own += fluence(p, 0, nodes[corner]) * fluence(p, 1, nodes[corner]);
    }
    return (sums[0] * sums[1] + own) / 20;
}

/* `g` holds the gradient of each corner's weight. */
static double complex gradient_product(const pair *p, const uint32_t nodes[4], double g[4][3])
{
    double complex sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        double complex slopes[2] = {};
        for (int corner = 0; corner < 4; corner++)
            for (int which = 0; which < 2; which++)
                slopes[which] += g[corner][axis] * fluence(p, which, nodes[corner]);
        sum += slopes[0] * slopes[1];
    }
    return sum;
}

/* Each element's integral is shared equally among its corners. */
static void multiply_at_nodes(const pair *p)
{
    const lf_scene *scene = p->m->scene;
    const mesh_tables *mesh = &scene->mesh;
    const double unit = scene->def.unit_mm;
    for (size_t element = 0; element < mesh->element_count; element++) {
        size_t label = mesh->labels[element];
        if (!label || label >= scene->def.media_count) continue;
        double g[4][3], inverse = 0; /* The second is one over six times the volume. */
        for (int corner = 0; corner < 4; corner++)
            for (int axis = 0; axis < 3; axis++)
                g[corner][axis] =
                    -mesh->planes[element][corner][axis] * mesh->slopes[element][corner];
        for (int a = 0, b = 1, c = 2; a < 3; a++, b = (a + 1) % 3, c = (a + 2) % 3)
            inverse += g[0][a] * (g[1][b] * g[2][c] - g[1][c] * g[2][b]);
        if (!isnormal(inverse)) continue;
        const uint32_t *nodes = mesh->corners[element];
        double complex density = p->m->kind == LF_ADJOINT_MUA
                                     ? unit * unit * mean_product(p, nodes)
                                     : medium_factor(p->m, medium_of(scene->media[label], unit)) *
                                           gradient_product(p, nodes, g);
        for (int corner = 0; corner < 4; corner++)
            add(p, nodes[corner], -unit * density / (24 * fabs(inverse)));
    }
}

static void multiply_pair(void *shared, size_t index)
{
    const multiplier *m = shared;
    size_t detectors = m->out->shape.detectors, each = m->cells * m->out->shape.parts;
    const pair p = {m,
                    {m->fluences + index / detectors * each,
                     m->fluences + (m->sources + index % detectors) * each},
                    m->out->values + index * m->cells};
    if (m->scene->info.basis == LF_BASIS_NODES)
        multiply_at_nodes(&p);
    else if (m->factors)
        multiply_grid_gradients(&p);
    else
        multiply_values(&p);
}

/* A run's fields keep the ratios of the sources' weights, which this takes out. */
static void sum_gates(const multiplier *m, double duration)
{
    const lf_result *result = m->result;
    const lf_field_shape *shape = &result->shape;
    const float *value = result->field;
    const double *weights = m->scene->source_weights;
    double mean = scene_mean_weight(m->scene, shape->sources);
    for (size_t part = 0; part < shape->parts; part++) {
        for (size_t source = 0; source < shape->sources; source++) {
            double scale = duration * mean / weights[source];
            float *sums = m->fluences + source * m->cells * shape->parts + part;
            for (size_t gate = 0; gate < shape->gates; gate++)
                for (size_t cell = 0; cell < m->cells; cell++)
                    sums[cell * shape->parts] += (float)(scale * *value++);
        }
    }
}

static void find_factors(const multiplier *m)
{
    const lf_scene_info *info = &m->scene->info;
    for (size_t cell = 0; cell < m->cells; cell++) {
        double centre[3];
        for (size_t axis = 0, rest = cell; axis < 3; rest /= info->cells[axis++])
            centre[axis] = info->low[axis] +
                           info->cell_edges[axis] * ((double)(rest % info->cells[axis]) + 0.5);
        lf_place place = lf_scene_locate(m->scene, centre);
        m->factors[cell] = place.in_tissue ? (float)medium_factor(m, place.medium) : NAN;
    }
}

lf_status lf_adjoint_check(const lf_scene *scene, lf_adjoint_kind kind, lf_error *err)
{
    if ((unsigned)kind >= LF_ADJOINT_KINDS)
        return FAIL(err, LF_ERR_INPUT, "kind: %d is not a kind of adjoint Jacobian", kind);
    if (kind == LF_ADJOINT_MUA || scene->info.basis != LF_BASIS_ELEMENTS) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "mesh.basis: a gradient needs output on a grid or per node");
}

lf_status lf_adjoint_multiply(const lf_scene *scene, const lf_run_params *params,
                              const lf_result *result, size_t detectors, lf_adjoint_kind kind,
                              lf_adjoint *out, lf_error *err)
{
    *out = (lf_adjoint){};
    lf_status status = lf_adjoint_check(scene, kind, err);
    if (status) return status;
    lf_field_shape shape = result->shape;
    if (!result->field || params->quantity > LF_FLUENCE || params->scaling == LF_SCALE_NONE ||
        (params->save_reflectance && !scene->is_mesh) || !detectors || detectors >= shape.sources)
        return FAIL(err, LF_ERR_INPUT,
                    "an adjoint Jacobian needs the normalised fluence of each "
                    "source and of each detector, without reflectance");
    multiplier m = {scene,
                    result,
                    kind,
                    shape.cells[0] * shape.cells[1] * shape.cells[2],
                    shape.sources - detectors,
                    table_mean_cosine(scene),
                    .out = out};
    m.fluences = calloc(result->field_count / shape.gates, sizeof(float));
    shape.gates = 1;
    shape.detectors = detectors;
    shape.sources = m.sources;
    *out = (lf_adjoint){.shape = shape, .count = m.cells * m.sources * detectors * shape.parts};
    if (out->count <= system_memory_bytes() / sizeof(float))
        out->values = calloc(out->count, sizeof(float));
    bool on_grid = kind != LF_ADJOINT_MUA && scene->info.basis == LF_BASIS_GRID;
    if (on_grid) m.factors = malloc(m.cells * sizeof(float));
    if (m.fluences && out->values && (m.factors || !on_grid)) {
        sum_gates(&m, params->quantity == LF_FLUX ? scene->def.gate_width_s : 1);
        if (on_grid) find_factors(&m);
        parallel_for(m.sources * detectors, 0, multiply_pair, &m);
    } else {
        status = FAIL(err, LF_ERR_MEMORY, "%.3g GB of Jacobians for %zu pairs do not fit in memory",
                      (double)out->count * sizeof(float) / 1e9, m.sources * detectors);
        free(out->values);
        *out = (lf_adjoint){};
    }
    free(m.fluences);
    free(m.factors);
    return status;
}
