/* Particles that need no file. */
#include "base/splitmix.h"
#include "formats/particles_reader.h"

#include <math.h>

enum { TYPES = 6 };

/* From -1 to 1. */
static double draw(uint64_t *state)
{
    return (double)(int64_t)splitmix_next(state) * 0x1p-63;
}

/* The radii are about 1, and the spheres' volume is about a third of the ball's. */
lf_status particles_random(size_t count, uint64_t seed, particle_frame *frame, lf_error *err)
{
    column_map columns = columns_begin(nullptr);
    columns_add_list(&columns, "x,y,z,radius,type");
    particles_free(frame);
    lf_status status = frame_allocate(frame, count, &columns, err);
    double reach = cbrt(3 * (double)count);
    for (size_t i = 0; !status && i < count; i++) {
        double x, y, z;
        do
            x = draw(&seed), y = draw(&seed), z = draw(&seed);
        while (x * x + y * y + z * z > 1);
        double *at = frame->positions + 3 * i;
        at[0] = x * reach, at[1] = y * reach, at[2] = z * reach;
        frame->numbers[PARTICLE_RADIUS][i] = (float)(1 + 0.3 * draw(&seed));
        frame->names[PARTICLE_TYPE][i] = '1' + i % TYPES;
    }
    return status;
}
