/* Turning MCX's GPU numbers into devices. */
#include "base/error.h"
#include "formats/job_read.h"

#include <string.h>

/* A card is listed once for each back end, so only one back end's devices are counted: that of
 * -c, or else that of the first GPU. */
static lf_status open_numbered(const photon_flags *flags, lf_device **out, lf_error *err)
{
    lf_device_info devices[64];
    size_t count = lf_device_list(devices, COUNT(devices), NULL);
    const char *back_end = flags->device;
    unsigned seen = 0;
    for (size_t i = 0; i < count; i++) {
        if (!back_end && devices[i].gpu) back_end = devices[i].id;
        if (!back_end || strncmp(devices[i].id, back_end, strcspn(back_end, ":")) != 0) continue;
        if ((devices[i].gpu || flags->device) && ++seen == flags->gpu)
            return lf_device_open(devices[i].id, flags->threads, out, err);
    }
    *out = NULL;
    return FAIL(err, LF_ERR_DEVICE,
                "-G (--gpu): there is no GPU %u (%u found); add --device cpu to run on the CPU",
                flags->gpu, seen);
}

lf_status photon_flags_open_device(const photon_flags *flags, lf_device **out, lf_error *err)
{
    if (flags->gpu) return open_numbered(flags, out, err);
    return lf_device_open(flags->device, flags->threads, out, err);
}
