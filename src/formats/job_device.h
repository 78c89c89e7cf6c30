/* Which devices the flags name. */
#ifndef FORMATS_JOB_DEVICE_H
#define FORMATS_JOB_DEVICE_H

#include "formats/job_read.h"

typedef struct device_names {
    char ids[MOST_DEVICES][64]; /* For lf_device_open. */
    size_t count;               /* 0 leaves the choice to it. */
} device_names;

/* From --device, which may be a list or "all", or else from -G. */
lf_status photon_flags_name_devices(const photon_flags *flags, device_names *out, lf_error *err);

/* Those of the first one's back end. There may be none. */
device_names discrete_gpus(void);

#endif
