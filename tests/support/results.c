#include "support/results.h"

#include <string.h>

size_t cell_count(const lf_result *r)
{
    return r->shape.cells[0] * r->shape.cells[1] * r->shape.cells[2];
}

vec cell_centre(const lf_result *r, size_t i)
{
    const size_t *n = r->shape.cells, x = i % n[0], y = i / n[0] % n[1], z = i / n[0] / n[1];
    return (vec){x + 0.5, y + 0.5, z + 0.5};
}

double complex value_in(const lf_result *r, const float *values, size_t cells, plane at, size_t i)
{
    const lf_field_shape *n = &r->shape;
    size_t part = n->patterns * n->gates * n->detectors * n->sources;
    CHECK(values && part * cell_count(r) * n->parts == r->field_count, "the shape is wrong");
    CHECK(at.pattern < n->patterns && i < cells && at.gate < n->gates &&
              at.detector < n->detectors && at.source < n->sources,
          "there is no such value");
    size_t array = (at.source * n->detectors + at.detector) * n->gates + at.gate;
    size_t index = (array * cells + i) * n->patterns + at.pattern;
    return values[index] + I * (n->parts == 2 ? values[index + part * cells] : 0);
}

double complex value_at(const lf_result *r, plane at, size_t i)
{
    return value_in(r, r->field, cell_count(r), at, i);
}

double complex plane_sum(const lf_result *r, plane at)
{
    double complex sum = 0;
    for (size_t i = 0; i < cell_count(r); i++)
        sum += value_at(r, at, i);
    return sum;
}

double complex label_sum(const world *w, const lf_result *r, plane at, uint32_t label)
{
    const uint32_t *elements =
        w->info.basis == LF_BASIS_ELEMENTS ? world_def(w).mesh.labels : nullptr;
    double complex sum = 0;
    for (at.gate = 0; at.gate < r->shape.gates; at.gate++)
        for (size_t i = 0; i < cell_count(r); i++)
            if ((elements ? elements[i] : world_label_at(w, cell_centre(r, i))) == label)
                sum += value_at(r, at, i);
    return sum;
}

double complex phasor_of(const lf_reading *reading)
{
    return reading->phasor[0] + I * reading->phasor[1];
}

void check_complex(double complex got, double complex expected, double tolerance, const char *name,
                   size_t number)
{
    check_close(creal(got), creal(expected), tolerance, "%s %zu, real part", name, number);
    check_close(cimag(got), cimag(expected), tolerance, "%s %zu, imaginary part", name, number);
}

double cell(const world *w, const lf_result *r, size_t x, size_t y, size_t z, size_t gate)
{
    const uint32_t *n = w->info.cells;
    size_t index = ((gate * n[2] + z) * n[1] + y) * n[0] + x;
    CHECK(x < n[0] && y < n[1] && z < n[2] && index < r->field_count,
          "there is no cell (%zu, %zu, %zu) in gate %zu", x, y, z, gate);
    return r->field[index];
}

double box_sum(const world *w, const lf_result *r, vec low, vec high, size_t gate)
{
    double sum = 0;
    for (size_t z = (size_t)low.z; z < (size_t)high.z; z++)
        for (size_t y = (size_t)low.y; y < (size_t)high.y; y++)
            for (size_t x = (size_t)low.x; x < (size_t)high.x; x++)
                sum += cell(w, r, x, y, z, gate);
    return sum;
}

double layer_sum(const world *w, const lf_result *r, double top, double bottom, size_t gate)
{
    return box_sum(w, r, (vec){0, 0, top}, (vec){w->info.cells[0], w->info.cells[1], bottom}, gate);
}

double gate_sum(const world *w, const lf_result *r, size_t gate)
{
    return layer_sum(w, r, 0, w->info.cells[2], gate);
}

record record_at(const world *w, const lf_result *r, size_t index)
{
    size_t media = w->info.recorded_media;
    CHECK(index < r->record_count && media < WORLD_MEDIA && r->record_width == 3 * media + 8,
          "there is no record %zu with all columns", index);
    const float *row = &r->records[index * r->record_width], *tail = row + 1 + 3 * media;
    record photon = {.detector = row[0],
                     .position = {tail[0], tail[1], tail[2]},
                     .direction = {tail[3], tail[4], tail[5]},
                     .launch_weight = tail[6]};
    double optical_depth = 0;
    for (size_t label = 1; label <= media; label++) {
        photon.scatters[label] = row[label];
        photon.paths[label] = row[media + label];
        photon.momentum[label] = row[2 * media + label];
        photon.all_scatters += photon.scatters[label];
        photon.path += photon.paths[label];
        optical_depth += w->media[label].mua * photon.paths[label] * w->def.unit_mm;
        photon.time_s += w->media[label].n * photon.paths[label] * w->def.unit_mm / LIGHT_MM_PER_S;
    }
    photon.exit_weight = photon.launch_weight * exp(-optical_depth);
    return photon;
}

vec launch_point(const record *photon)
{
    return along(photon->position, photon->direction, -photon->path);
}

vec waypoint_place(const lf_waypoint *point)
{
    return (vec){point->position[0], point->position[1], point->position[2]};
}

void check_same_tissue(const world *wa, const lf_result *a, const world *wb, const lf_result *b)
{
    uint64_t n = a->photons;
    check_same_share(a->energy.absorbed, b->energy.absorbed, n, "absorbed");
    check_same_share(a->energy.timed_out, b->energy.timed_out, n, "timed out");
    for (size_t i = 0; i < a->reading_count; i++)
        check_same_share(a->readings[i].weight, b->readings[i].weight, n, "detector %zu", i + 1);
    for (size_t gate = 0; gate < wa->def.gate_count; gate++)
        for (size_t i = 0; i < wa->block_count; i++) {
            vec low = wa->blocks[i].low, high = wa->blocks[i].high;
            check_same_share(box_sum(wa, a, low, high, gate), box_sum(wb, b, low, high, gate), n,
                             "block %zu in gate %zu", i, gate);
        }
}

static bool same(const void *a, const void *b, size_t bytes)
{
    return a && b ? memcmp(a, b, bytes) == 0 : a == b || bytes == 0;
}

void check_same_records(const lf_result *a, const lf_result *b, size_t count, const char *name)
{
    CHECK(a->record_count >= count && b->record_count >= count &&
              a->record_width == b->record_width &&
              same(a->records, b->records, count * a->record_width * sizeof(float)),
          "%s: the records differ", name);
}

void check_same_bytes(const lf_result *a, const lf_result *b, const char *name)
{
    CHECK(a->photons == b->photons && a->detected == b->detected &&
              a->record_count == b->record_count,
          "%s: the counts differ", name);
    check_same_records(a, b, a->record_count, name);
    CHECK(same(&a->energy, &b->energy, sizeof a->energy) && a->normalizer == b->normalizer,
          "%s: the totals differ", name);
    CHECK(a->reading_count == b->reading_count &&
              same(a->readings, b->readings, a->reading_count * sizeof(lf_reading)),
          "%s: the readings differ", name);
    CHECK(same(a->arrivals, b->arrivals, a->record_count * sizeof(lf_arrival)),
          "%s: the arrivals differ", name);
    CHECK(a->share_count == b->share_count &&
              same(a->shares, b->shares, a->share_count * sizeof(lf_share)),
          "%s: the shares differ", name);
    CHECK(a->retraced == b->retraced &&
              same(a->retraced_weights, b->retraced_weights,
                   a->shape.patterns * a->shape.detectors * a->shape.sources * sizeof(double)),
          "%s: the retraced weights differ", name);
    size_t bytes = a->field_count * sizeof(float);
    CHECK(a->field_count == b->field_count && same(a->field, b->field, bytes),
          "%s: the fields differ", name);
    CHECK(same(a->errors, b->errors, bytes), "%s: the error maps differ", name);
    CHECK(a->face_count == b->face_count &&
              (!a->surface || same(a->surface, b->surface, bytes / cell_count(a) * a->face_count)),
          "%s: the surfaces differ", name);
}
