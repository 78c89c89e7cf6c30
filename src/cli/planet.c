/* lightfast planet */
#include "cli/planet.h"

#include "base/error.h"
#include "base/system.h"
#include "cli/cli.h"
#include "formats/npy.h"
#include "formats/planet_write.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The sea level comes from a map of one size, so every form and size has the same coasts. */
enum { SURVEY_WIDTH = 512, SURVEY_HEIGHT = 256 };

typedef struct planet_run {
    planet_flags flags;
    one_output output;
    lf_planet_params params;
    npy_array points, heights;
    terrain terrain;
    bool surveyed;
} planet_run;

static lf_status survey(planet_run *run, lf_error *err)
{
    terrain map = {.width = SURVEY_WIDTH, .height = SURVEY_HEIGHT};
    int32_t *heights = malloc(sizeof *heights * map.width * map.height);
    if (!heights) return FAIL(err, LF_ERR_MEMORY, "no memory to find the sea level");
    lf_planet_params params = run->params;
    params.tuning = (lf_tuning){.mode = LF_TUNE_NEVER};
    params.progress = nullptr;
    lf_status status =
        lf_planet_map(run->output.device, &params, map.width, map.height, heights, nullptr, err);
    if (!status)
        status =
            lf_planet_flood(heights, map.width, map.height, run->flags.ocean.number, &map.sea, err);
    map.heights = heights;
    if (!status && run->flags.form == AS_GLOBE && !run->flags.longitude.given)
        run->flags.longitude.number = planet_best_longitude(&map);
    run->terrain.sea = map.sea;
    run->surveyed = true;
    free(heights);
    return status;
}

static lf_status read_points(planet_run *run, lf_error *err)
{
    npy_array *points = &run->points;
    lf_status status = npy_read(run->flags.points.text, points, err);
    if (status) return status;
    if (!points->shape.rank || points->shape.size[points->shape.rank - 1] != 3)
        return FAIL(err, LF_ERR_INPUT, "%s: the shape must end in 3, for x, y and z, but is %s",
                    points->name, npy_describe_shape(&points->shape).text);
    return npy_convert(points, LF_FLOAT32, run->terrain.threads, err);
}

static lf_status make_points(planet_run *run, lf_error *err)
{
    const planet_flags *f = &run->flags;
    size_t count =
        f->form == AS_MESH ? planet_mesh_vertices(f->width) : (size_t)f->width * f->height;
    lf_status status =
        npy_new("--size", LF_FLOAT32, &(npy_shape){2, {count, 3}}, &run->points, err);
    if (status) return status;
    if (f->form == AS_MESH)
        planet_mesh_points(f->width, run->points.data);
    else
        planet_globe_points(f->width, f->height, f->latitude.number, f->longitude.number,
                            run->points.data);
    return LF_OK;
}

static lf_status raise_points(planet_run *run, lf_error *err)
{
    npy_shape shape = run->points.shape;
    shape.rank--;
    lf_status status = npy_new("the heights", LF_INT32, &shape, &run->heights, err);
    if (status) return status;
    status = lf_planet_points(run->output.device, &run->params, run->points.data,
                              run->heights.count, run->heights.data, &run->output.report, err);
    if (status && !strncmp(err->message, "points", strlen("points")))
        error_prefix(err, "%s", run->points.name);
    return status;
}

static lf_status raise_map(planet_run *run, lf_error *err)
{
    uint32_t width = run->flags.width, height = run->flags.height;
    lf_status status =
        npy_new("--size", LF_INT32, &(npy_shape){2, {height, width}}, &run->heights, err);
    if (status) return status;
    pages_expect_dense(run->heights.data, run->heights.count * sizeof(int32_t));
    return lf_planet_map(run->output.device, &run->params, width, height, run->heights.data,
                         &run->output.report, err);
}

/* A height map uses all of its 16 bits, so it takes its own range in place of the survey's. */
static lf_status write_grey(FILE *stream, terrain *t, lf_error *err)
{
    lf_planet_sea own;
    lf_status status = lf_planet_flood(t->heights, t->width, t->height, 0, &own, err);
    if (status) return status;
    t->sea.lowest = own.lowest;
    t->sea.highest = own.highest;
    return planet_write_grey(stream, t, err);
}

static lf_status write_planet(FILE *stream, void *user, lf_error *err)
{
    planet_run *run = user;
    terrain *t = &run->terrain;
    t->heights = run->heights.data;
    t->points = run->points.data;
    switch (run->flags.form) {
    case AS_GREY: return write_grey(stream, t, err);
    case AS_MAP: return planet_write_map(stream, t, err);
    case AS_GLOBE: return planet_write_globe(stream, t, err);
    case AS_MESH: planet_write_mesh(stream, t, run->flags.relief.number); return LF_OK;
    default: return npy_write(stream, LF_INT32, &run->heights.shape, t->heights, err);
    }
}

static lf_status check_memory(const planet_flags *f, lf_error *err)
{
    static const double bytes_each[] = {
        [AS_ARRAY] = 5, [AS_GREY] = 9, [AS_MAP] = 10, [AS_GLOBE] = 48, [AS_MESH] = 48};
    double need = bytes_each[f->form] * f->width * f->height, have = (double)system_memory_bytes();
    if (need <= have) return LF_OK;
    return FAIL(err, LF_ERR_MEMORY, "--size: %s needs %.1f GB of memory, and the host has %.1f GB",
                f->size.text, need / 1e9, have / 1e9);
}

/* Another device can go on from where this failed. */
static lf_status raise_planet(planet_run *run, lf_error *err)
{
    const planet_flags *f = &run->flags;
    npy_close(&run->heights);
    lf_status status = f->form != AS_ARRAY || f->ocean.given ? survey(run, err) : LF_OK;
    if (!status && !run->points.data && (f->form == AS_GLOBE || f->form == AS_MESH))
        status = make_points(run, err);
    if (status) return status;
    return run->points.data ? raise_points(run, err) : raise_map(run, err);
}

static lf_status make_planet(planet_run *run, lf_error *err)
{
    const planet_flags *f = &run->flags;
    run->params = (lf_planet_params){.size = sizeof run->params,
                                     .seed = (uint64_t)f->seed.number,
                                     .planes = (uint32_t)f->planes.number,
                                     .brute_force = f->brute_force.number != 0,
                                     .tuning = run->output.tuning,
                                     .progress = progress_update,
                                     .progress_user = &run->output.bar};
    run->terrain = (terrain){.width = f->width,
                             .height = f->height,
                             .planes = run->params.planes,
                             .threads = (unsigned)f->common.threads.number};
    lf_status status = f->points.given ? read_points(run, err) : check_memory(f, err);
    if (!status) status = one_output_open_device(&run->output, nullptr, err);
    if (status) return status;
    do
        status = raise_planet(run, err);
    while (fall_back_aloud(&run->output.device, status, err));
    return status;
}

static void print_summary(const planet_run *run)
{
    const lf_planet_sea *sea = &run->terrain.sea;
    printf("Planet     seed %" PRIu64 ", %u planes, %zu points\n", run->params.seed,
           run->params.planes, run->heights.count);
    if (run->surveyed)
        printf("Sea        below height %d, over %.1f%% of the area\n", sea->level,
               100 * sea->ocean);
    if (run->flags.form == AS_GREY)
        printf("Greys      0 is height %d, and 65535 is %d\n", sea->lowest, sea->highest);
    if (run->flags.form == AS_GLOBE)
        printf("View       latitude %g, longitude %g\n", run->flags.latitude.number,
               run->flags.longitude.number);
    one_output_print(&run->output);
}

int planet_command(int argc, char **argv)
{
    planet_run run = {};
    lf_error err;
    if (planet_flags_parse(argc, argv, &run.flags, &err)) return print_error(&err);
    if (!argc || run.flags.common.help.given) {
        planet_print_help();
        return EXIT_SUCCESS;
    }
    input_paths inputs = {&run.flags.points.text, run.flags.points.given};
    lf_status status =
        one_output_begin(&run.output, &run.flags.common, inputs, write_planet, &run, &err);
    if (!status) status = make_planet(&run, &err);
    status = one_output_write(&run.output, status, &err);
    if (!status && one_output_wants_summary(&run.output)) print_summary(&run);
    npy_close(&run.points);
    npy_close(&run.heights);
    one_output_end(&run.output);
    return status ? print_error(&err) : EXIT_SUCCESS;
}
