#include "base/mapping.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static lf_status map_file(int file, const char *path, mapping *map, lf_error *err)
{
    struct stat about;
    if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode))
        return FAIL(err, LF_ERR_IO, "\"%s\" is not a regular file", path);
    size_t size = (size_t)about.st_size;
    if (size == 0) return LF_OK;
    void *data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file, 0);
    if (data == MAP_FAILED)
        return FAIL(err, LF_ERR_IO, "cannot read \"%s\": %s", path, strerror(errno));
    *map = (mapping){data, size};
    return LF_OK;
}

lf_status mapping_open(const char *path, mapping *map, lf_error *err)
{
    *map = (mapping){};
    /* Opening a pipe would otherwise wait for a writer. */
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return FAIL(err, LF_ERR_IO, "cannot open \"%s\": %s", path, strerror(errno));
    lf_status status = map_file(file, path, map, err);
    close(file);
    return status;
}

void mapping_close(mapping *map)
{
    if (map->data) munmap(map->data, map->size);
    *map = (mapping){};
}
