/* Turning lists of devices and MCX's GPU numbers into devices. */
#include "formats/job_device.h"

#include "base/error.h"

#include <string.h>
#include <strings.h>

/* A card is listed once for each back end, so only one back end's devices are counted: the given
 * one, or else that of the first GPU. */
static device_names list_gpus(const char *given, bool discrete)
{
    lf_device_info devices[2 * MOST_DEVICES];
    size_t count = lf_device_list(devices, COUNT(devices), nullptr);
    const char *back_end = given;
    device_names names = {};
    for (const lf_device_info *d = devices; d < devices + count; d++) {
        if (!given && !(discrete ? d->discrete : d->gpu)) continue;
        if (!back_end) back_end = d->id;
        if (!strncmp(d->id, back_end, strcspn(back_end, ":")) && names.count < MOST_DEVICES)
            memcpy(names.ids[names.count++], d->id, sizeof d->id);
    }
    return names;
}

device_names discrete_gpus(void)
{
    return list_gpus(nullptr, true);
}

static lf_status name_numbered(const photon_flags *flags, device_names *out, lf_error *err)
{
    const device_names gpus = list_gpus(flags->device, false);
    for (unsigned i = 0; i < MOST_DEVICES; i++) {
        if (!(flags->gpu >> i & 1)) continue;
        if (i >= gpus.count)
            return FAIL(
                err, LF_ERR_DEVICE,
                "-G (--gpu): there is no GPU %u (%zu found); add --device cpu to run on the CPU",
                i + 1, gpus.count);
        memcpy(out->ids[out->count++], gpus.ids[i], sizeof gpus.ids[i]);
    }
    return LF_OK;
}

static lf_status name_listed(const char *list, device_names *out, lf_error *err)
{
    for (const char *at = list;; at++) {
        at += strspn(at, " ");
        size_t length = strcspn(at, ", ");
        if (!length || out->count == MOST_DEVICES)
            return FAIL(err, LF_ERR_INPUT,
                        "--device: \"%.200s\" is not a list of 1 to %d, such as cuda:0,cuda:1",
                        list, MOST_DEVICES);
        snprintf(out->ids[out->count++], sizeof *out->ids, "%.*s", (int)length, at);
        at += length + strspn(at + length, " ");
        if (!*at) return LF_OK;
        if (*at != ',') at--;
    }
}

lf_status photon_flags_name_devices(const photon_flags *flags, device_names *out, lf_error *err)
{
    out->count = 0;
    if (flags->gpu) return name_numbered(flags, out, err);
    if (!flags->device || !flags->device[0]) return LF_OK;
    if (strcasecmp(flags->device, "all") != 0) return name_listed(flags->device, out, err);
    *out = discrete_gpus();
    return out->count ? LF_OK : FAIL(err, LF_ERR_DEVICE, "--device all: there is no discrete GPU");
}

lf_status photon_flags_open_device(const photon_flags *flags, lf_device **out, lf_error *err)
{
    *out = nullptr;
    device_names names;
    lf_status status = photon_flags_name_devices(flags, &names, err);
    if (status) return status;
    if (names.count > 1)
        return FAIL(
            err, LF_ERR_UNSUPPORTED,
            "not supported here: several devices in one run; `lightfast photon` takes them");
    return lf_device_open(names.count ? names.ids[0] : nullptr, flags->threads, out, err);
}
