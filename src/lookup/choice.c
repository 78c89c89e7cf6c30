/* Whether host arrays are worth sending to a GPU. The costs are round figures for a recent core, a
 * PCIe 4 bus and pageable memory. */
#include "base/system.h"

#include <lightfast/lookup.h>

const char *lf_lookup_device(lf_lookup_job job, size_t items, size_t entries, unsigned threads)
{
    static const struct {
        double cached_ns, uncached_ns, bus_bytes;
    } each[] = {[LF_TAKE] = {1.5, 6, 16}, [LF_INTERP] = {6, 25, 16}, [LF_BINCOUNT] = {1.5, 6, 16}};
    const double open_ns = 3e8, bus_ns_a_byte = 0.1, cached_entries = 1e6;
    double cpu_ns = (double)entries > cached_entries ? each[job].uncached_ns : each[job].cached_ns;
    double cpu = cpu_ns * (double)items / (threads ? threads : system_threads());
    double gpu = open_ns + bus_ns_a_byte * each[job].bus_bytes * ((double)items + (double)entries);
    return cpu <= gpu ? "cpu" : nullptr;
}
