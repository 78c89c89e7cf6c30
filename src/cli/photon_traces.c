/* MMC's -D A and -D E, which its examples plot: the trajectories as lines of text. */
#include "base/vector.h"
#include "cli/photon.h"

#include <inttypes.h>

/* Whether tissue ends right behind `end`. Rounding leaves an exit point on either side of its face,
 * so the look goes a little further. */
static bool leaves(const lf_scene *scene, const lf_waypoint *end, const double heading[3])
{
    const lf_scene_info *info = lf_scene_describe(scene);
    double reach = 0, behind[3];
    for (int axis = 0; axis < 3; axis++)
        reach += 1e-4 * (info->high[axis] - info->low[axis]);
    for (int axis = 0; axis < 3; axis++)
        behind[axis] = end->position[axis] + reach * heading[axis];
    return !lf_scene_locate(scene, behind).in_tissue;
}

static void print_flight(FILE *out, const photon_run *run, const lf_waypoint *from, bool is_last)
{
    const lf_waypoint *to = from + 1;
    const float *a = from->position, *b = to->position;
    double heading[3] = {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
    double length = norm(heading);
    for (int axis = 0; axis < 3 && length > 0; axis++)
        heading[axis] /= length;
    if (run->job.print_flights)
        fprintf(out, "A %f %f %f %e %" PRIu32 " %e\n", a[0], a[1], a[2], from->weight,
                from->element + 1, length);
    if (run->job.print_exits && is_last && leaves(run->scene, to, heading))
        fprintf(out, "E %f %f %f %f %f %f %f %" PRIu32 "\n", b[0], b[1], b[2], heading[0],
                heading[1], heading[2], to->weight, to->element + 1);
}

void photon_print_traces(FILE *out, const photon_run *run)
{
    const lf_trajectories *paths = &run->results.trajectories;
    const lf_waypoint *points = paths->points;
    for (size_t i = 1; i < paths->count; i++) {
        bool is_last = i + 1 == paths->count || points[i + 1].photon != points[i].photon;
        if (points[i - 1].photon == points[i].photon)
            print_flight(out, run, &points[i - 1], is_last);
    }
    fprintf(out, "traced %" PRIu64 " of %" PRIu64 " photons\n", paths->photons,
            run->results.result->photons);
}
