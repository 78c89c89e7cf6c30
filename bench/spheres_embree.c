/* Times Lightfast and Embree on the same rays: the kernel's own sampling and shading are compiled
 * here a second time, around Embree's tracing. bench/spheres.py builds and runs it.
 *
 *   spheres_embree FILE WIDTH HEIGHT SAMPLES OCCLUSION_RAYS THREADS REPEATS
 *
 * FILE holds x, y, z and radius as raw doubles. It prints a line of JSON for each way to trace. */
#include "base/file.h"
#include "base/parallel.h"
#include "base/system.h"
#include "spheres/shot.h"

#include <embree3/rtcore.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "device/prelude/cpu.h"

#include "spheres/kernel/wide.h"

typedef struct float4 {
    float x, y, z, w;
} float4;

typedef enum method { SINGLE_RAYS, PACKETS, COHERENT_PACKETS, METHODS } method;

typedef struct context {
    shot shot;
    const float4 *spheres;
    const uint *colours;
    uint *pixels;
    RTCScene scene;
    method method;
    size_t rays;
} context;

#define CONTEXT context *ctx
#define ARG(name) (ctx->name)
#define AT(table, index) (ctx->table[index])
#define SET(out, index, value) (ctx->out[index] = (value))

#if BUNDLE == 16
#define PACKET(name) name##16
#elif BUNDLE == 8
#define PACKET(name) name##8
#else
#error "The comparison needs AVX2 or AVX-512."
#endif

typedef struct PACKET(RTCRayHit) packet;

/* Embree would find the sphere that a ray leaves. */
constexpr float head_start = 4e-6f;

FUNCTION void fill(packet *p, int *valid, uint wanted, wide3 start, wide3 heading, float reach)
{
    float *fields[] = {p->ray.org_x, p->ray.org_y, p->ray.org_z, p->ray.dir_x, p->ray.dir_y,
                       p->ray.dir_z, p->ray.tnear, p->ray.tfar,  p->ray.time};
    wide values[] = {start.x,   start.y,           start.z,      heading.x, heading.y,
                     heading.z, widen(head_start), widen(reach), widen(0)};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        memcpy(fields[i], &values[i], sizeof(wide));
    for (int i = 0; i < BUNDLE; i++) {
        valid[i] = -(int)(wanted >> i & 1);
        p->ray.mask[i] = p->hit.primID[i] = p->hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
        p->ray.flags[i] = 0;
    }
}

FUNCTION struct RTCIntersectContext manner(bool coherent)
{
    struct RTCIntersectContext c;
    rtcInitIntersectContext(&c);
    if (coherent) c.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    return c;
}

/* Camera rays always go fastest as coherent packets. */
FUNCTION uint find_nearest(CONTEXT, wide3 start, wide3 heading, wide *distance, wide *sphere)
{
    packet p;
    alignas(64) int valid[BUNDLE];
    struct RTCIntersectContext how = manner(true);
    fill(&p, valid, ALL_RAYS, start, heading, ENDLESS);
    PACKET(rtcIntersect)(valid, ctx->scene, &how, &p);
    per_ray tags;
    for (int i = 0; i < BUNDLE; i++)
        tags.each[i] = sphere_tag(p.hit.primID[i]);
    memcpy(distance, p.ray.tfar, sizeof *distance);
    *sphere = tags.all;
    ctx->rays += BUNDLE;
    return below(*distance, widen(ENDLESS));
}

FUNCTION uint find_clear(CONTEXT, uint wanted, wide3 start, wide3 heading, float reach)
{
    packet p;
    alignas(64) int valid[BUNDLE];
    struct RTCIntersectContext how = manner(ctx->method == COHERENT_PACKETS);
    fill(&p, valid, wanted, start, heading, reach);
    if (ctx->method != SINGLE_RAYS) PACKET(rtcOccluded)(valid, ctx->scene, &how, &p.ray);
    for (uint left = ctx->method == SINGLE_RAYS ? wanted : 0; left; left &= left - 1) {
        int i = first_ray(left);
        struct RTCRay ray = {p.ray.org_x[i], p.ray.org_y[i], p.ray.org_z[i],
                             head_start,     p.ray.dir_x[i], p.ray.dir_y[i],
                             p.ray.dir_z[i], .tfar = reach,  .mask = ~0u};
        rtcOccluded1(ctx->scene, &how, &ray);
        p.ray.tfar[i] = ray.tfar;
    }
    wide left;
    memcpy(&left, p.ray.tfar, sizeof left);
    ctx->rays += (size_t)__builtin_popcount(wanted);
    return wanted & below(widen(0), left);
}

#include "spheres/kernel/sampling.h"

#include "spheres/kernel/shade.h"

enum { TASK_ITEMS = 4096 };

static atomic_size_t rays_traced;

static void draw_task(void *shared, size_t task)
{
    context own = *(context *)shared;
    uint end = LESSER(shot_items(&own.shot), (task + 1) * TASK_ITEMS);
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    for (uint item = task * TASK_ITEMS; item < end; item += BUNDLE)
        draw_pixels(&own, item);
    rays_traced += own.rays;
}

typedef struct trial {
    lf_particles particles;
    lf_camera camera;
    lf_render_params params;
    lf_spheres *ours;
    uint *pixels;
    unsigned threads, repeats;
    lf_error err;
} trial;

static void must(lf_status status, const trial *t)
{
    if (!status) return;
    fprintf(stderr, "error: %s\n", t->err.message);
    exit(EXIT_FAILURE);
}

static void read_particles(trial *t, const char *path)
{
    char *data;
    size_t size;
    must(file_read(path, &data, &size, &t->err), t);
    size_t count = size / (4 * sizeof(double));
    double *rows = (double *)data;
    float *radii = malloc(count * sizeof *radii);
    for (size_t i = 0; i < count; i++) {
        radii[i] = (float)rows[4 * i + 3];
        memmove(rows + 3 * i, rows + 4 * i, 3 * sizeof *rows);
    }
    t->particles = (lf_particles){count, rows, radii, memset(malloc(3 * count), 200, 3 * count)};
}

static void time_ours(trial *t)
{
    lf_device *device;
    double build_ms = INFINITY, trace_ms = INFINITY;
    must(lf_device_open("cpu", t->threads, &device, &t->err), t);
    for (unsigned i = 0; i < t->repeats; i++) {
        lf_spheres_free(t->ours);
        double start = system_now_ms();
        must(lf_spheres_create(device, &t->particles, &t->ours, &t->err), t);
        double built = system_now_ms();
        must(lf_spheres_render(t->ours, &t->camera, &t->params, t->pixels, nullptr, &t->err), t);
        trace_ms = fmin(trace_ms, system_now_ms() - built);
        build_ms = fmin(build_ms, built - start);
    }
    printf("{\"tracer\": \"lightfast\", \"build_ms\": %.2f, \"trace_ms\": %.2f}\n", build_ms,
           trace_ms);
}

/* Embree is given our table, which is already in a good order, and is not charged for it. */
static RTCScene build_embree(RTCDevice device, const trial *t, enum RTCBuildQuality quality,
                             double *build_ms)
{
    RTCScene scene = nullptr;
    *build_ms = INFINITY;
    for (unsigned i = 0; i < t->repeats; i++) {
        if (scene) rtcReleaseScene(scene);
        double start = system_now_ms();
        scene = rtcNewScene(device);
        rtcSetSceneBuildQuality(scene, quality);
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4,
                                   t->ours->spheres, 0, sizeof(ball), t->ours->count);
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene, geometry);
        rtcReleaseGeometry(geometry);
        rtcCommitScene(scene);
        *build_ms = fmin(*build_ms, system_now_ms() - start);
    }
    return scene;
}

/* In levels of 255, in the red channel. */
static double mean_difference(const uint *a, const uint *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += abs((int)(a[i] & 255) - (int)(b[i] & 255));
    return sum / (double)count;
}

static void time_embree(trial *t)
{
    static const char *const names[] = {"single rays", "packets", "coherent packets"};
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%u", t->threads);
    RTCDevice device = rtcNewDevice(settings);
    size_t count = (size_t)t->params.width * t->params.height;
    double build_ms, quick_build_ms;
    rtcReleaseScene(build_embree(device, t, RTC_BUILD_QUALITY_LOW, &quick_build_ms));
    context c = {.spheres = (const float4 *)t->ours->spheres,
                 .colours = t->ours->colours,
                 .pixels = calloc(count, sizeof(uint)),
                 .scene = build_embree(device, t, RTC_BUILD_QUALITY_MEDIUM, &build_ms)};
    must(shot_plan(t->ours, &t->camera, &t->params, &c.shot, &t->err), t);
    for (c.method = 0; c.method < METHODS; c.method++) {
        double trace_ms = INFINITY;
        for (unsigned i = 0; i < t->repeats; i++) {
            rays_traced = 0;
            double start = system_now_ms();
            parallel_for((shot_items(&c.shot) + TASK_ITEMS - 1) / TASK_ITEMS, t->threads, draw_task,
                         &c);
            trace_ms = fmin(trace_ms, system_now_ms() - start);
        }
        printf("{\"tracer\": \"%s\", \"build_ms\": %.2f, \"trace_ms\": %.2f, \"rays\": %zu, "
               "\"difference\": %.3f}\n",
               names[c.method], fmin(build_ms, quick_build_ms), trace_ms, (size_t)rays_traced,
               mean_difference(c.pixels, t->pixels, count));
    }
}

int main(int argc, char **argv)
{
    trial t = {.camera.field_of_view_deg = 25, .params = LF_RENDER_DEFAULTS};
    unsigned *numbers[] = {&t.params.width,          &t.params.height, &t.params.samples,
                           &t.params.occlusion_rays, &t.threads,       &t.repeats};
    if (argc != 8) return EXIT_FAILURE;
    for (int i = 2; i < argc; i++)
        *numbers[i - 2] = (unsigned)strtoul(argv[i], nullptr, 10);
    read_particles(&t, argv[1]);
    lf_camera_orient(&t.camera, &t.particles);
    must(lf_camera_fit(&t.camera, &t.particles, (double)t.params.width / t.params.height, nullptr,
                       &t.err),
         &t);
    t.pixels = calloc((size_t)t.params.width * t.params.height, sizeof(uint));
    time_ours(&t);
    time_embree(&t);
    return EXIT_SUCCESS;
}
