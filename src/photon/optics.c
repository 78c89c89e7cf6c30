/* Converts between a user's medium and the kernel's form of it. */
#include "photon/scene.h"

#include <math.h>

optics optics_of(lf_medium m, double unit_mm)
{
    float mus = m.mus * (float)unit_mm;
    bool clear = mus * CLEAR_PATH <= 1;
    return (optics){.decay = fabsf(m.mua) * (float)(unit_mm * M_LOG2E),
                    .free_path = clear ? CLEAR_PATH : 1 / mus,
                    .g = clear ? 1 : m.g,
                    .n = m.n};
}

lf_medium medium_of(optics o, double unit_mm)
{
    return (lf_medium){.mua = (float)(o.decay / (unit_mm * M_LOG2E)),
                       .mus = o.free_path == CLEAR_PATH ? 0 : (float)(1 / (o.free_path * unit_mm)),
                       .g = o.g,
                       .n = o.n};
}

void survey_add(optics_survey *survey, optics o)
{
    if (o.decay < 0) {
        survey->has_outside = true;
        return;
    }
    if (o.decay < survey->least_decay_rate * o.n) survey->least_decay_rate = o.decay / o.n;
    if (o.decay > survey->most_decay) survey->most_decay = o.decay;
}
