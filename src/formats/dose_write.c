/* The dose of each tissue, and its dose-volume histograms, as CSV. Headings carry the units. */
#include "formats/output.h"

#include <math.h>

/* What is unknown is left empty. */
static void put_spread(FILE *stream, const lf_dose_spread *spread, double joules)
{
    if (isnan(spread->mean))
        fputs(",,,", stream);
    else
        fprintf(stream, ",%.7g,%.7g,%.7g", joules * spread->least, joules * spread->mean,
                joules * spread->most);
}

lf_status dose_write(FILE *stream, photon_output *output, lf_error *)
{
    const double joules = output->job->source_joules;
    fputs("label,volume_mm3,absorbed_share,absorbed_J,"
          "min_dose_J_per_mm3,mean_dose_J_per_mm3,max_dose_J_per_mm3,"
          "min_fluence_J_per_mm2,mean_fluence_J_per_mm2,max_fluence_J_per_mm2\n",
          stream);
    for (size_t i = 0; i < output->results->dose.count; i++) {
        const lf_tissue_dose *tissue = &output->results->dose.tissues[i];
        fprintf(stream, "%u,%.7g,%.7g,%.7g", tissue->label, tissue->volume_mm3, tissue->absorbed,
                joules * tissue->absorbed);
        put_spread(stream, &tissue->density, joules);
        put_spread(stream, &tissue->fluence, joules);
        fputc('\n', stream);
    }
    return LF_OK;
}

/* The levels rise from 0, and pass over those that the whole tissue has, but for the highest. */
static void put_histogram(FILE *stream, const lf_tissue_dose *tissue, const lf_dose_spread *spread,
                          const char *quantity, double joules)
{
    if (isnan(spread->mean)) return;
    fprintf(stream, "%u,%s,0,%.7g,1\n", tissue->label, quantity, tissue->volume_mm3);
    for (size_t i = LF_DOSE_LEVELS; spread->most > 0 && i--;) {
        if (i && lf_dose_level(spread, i - 1) <= spread->least) continue;
        double volume = spread->volumes_mm3[i];
        fprintf(stream, "%u,%s,%.7g,%.7g,%.7g\n", tissue->label, quantity,
                joules * lf_dose_level(spread, i), volume, volume / tissue->volume_mm3);
    }
}

lf_status dvh_write(FILE *stream, photon_output *output, lf_error *)
{
    const double joules = output->job->source_joules;
    fputs("label,quantity,at_least,volume_mm3,volume_share\n", stream);
    for (size_t i = 0; i < output->results->dose.count; i++) {
        const lf_tissue_dose *tissue = &output->results->dose.tissues[i];
        put_histogram(stream, tissue, &tissue->density, "dose_J_per_mm3", joules);
        put_histogram(stream, tissue, &tissue->fluence, "fluence_J_per_mm2", joules);
    }
    return LF_OK;
}
