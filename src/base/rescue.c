#include "base/rescue.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

rescued_path rescue_path(const char *folder, const char *path)
{
    rescued_path rescued;
    snprintf(rescued.text, sizeof rescued.text, "%s/%s", folder, basename(path));
    return rescued;
}

bool rescue(const char *results, rescue_writer *write, void *user, lf_error *err)
{
    /* The most lasting come first. The last is memory, for a machine with one disk. */
    const char *chosen = getenv("LIGHTFAST_RESCUE"),
               *places[] = {getenv("HOME"), getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    lf_error cause = err ? *err : (lf_error){""}, unwanted;
    for (size_t i = 0; i < (chosen ? 1 : COUNT(places)); i++) {
        const char *place = chosen ? chosen : places[i];
        if (!place || !*place) continue;
        rescued_path folder = rescue_path(place, "lightfast-rescued-XXXXXX");
        if (!mkdtemp(folder.text)) continue;
        if (!write(folder.text, user, &unwanted)) {
            error_set(err, "%s; find %s in \"%s\" instead", cause.message, results, folder.text);
            return true;
        }
        rmdir(folder.text);
    }
    error_set(err, "%s; no other folder could take %s", cause.message, results);
    return false;
}
