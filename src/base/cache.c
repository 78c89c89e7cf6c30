/* An entry is its data, then a checksum of them. */
#include "base/cache.h"

#include "base/file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDING ".lfcache"

cache_key cache_key_of(const char *const *parts)
{
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    for (; *parts; parts++)
        XXH3_128bits_update(&state, *parts, strlen(*parts) + 1);
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    cache_key key;
    snprintf(key.hex, sizeof key.hex, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return key;
}

static bool find_folder(char folder[PATH_MAX])
{
    static const char *const places[][2] = {
        {"LIGHTFAST_CACHE", ""}, {"XDG_CACHE_HOME", "/lightfast"}, {"HOME", "/.cache/lightfast"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *root = getenv(places[i][0]);
        if (root && *root) return snprintf(folder, PATH_MAX, "%s%s", root, places[i][1]) < PATH_MAX;
    }
    return false;
}

static bool find_entry(cache_key key, char folder[PATH_MAX], char path[PATH_MAX])
{
    return find_folder(folder) &&
           snprintf(path, PATH_MAX, "%s/%s" ENDING, folder, key.hex) < PATH_MAX;
}

bool cache_get(cache_key key, char **data, size_t *size)
{
    char folder[PATH_MAX], path[PATH_MAX];
    if (!find_entry(key, folder, path) || file_read(path, data, size, nullptr)) return false;
    if (*size > sizeof(XXH64_hash_t)) {
        *size -= sizeof(XXH64_hash_t);
        XXH64_hash_t sum = XXH3_64bits(*data, *size);
        if (!memcmp(*data + *size, &sum, sizeof sum)) {
            utimensat(AT_FDCWD, path, nullptr, 0);
            return true;
        }
    }
    free(*data);
    return false;
}

/* Removes the oldest entry if all together pass the cap. Other files are left alone. */
static bool evict_one(DIR *listing, size_t cap_bytes)
{
    char oldest[NAME_MAX + 1] = "";
    time_t oldest_time = 0;
    size_t total = 0;
    rewinddir(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat about;
        if (fnmatch("*" ENDING, entry->d_name, 0) ||
            fstatat(dirfd(listing), entry->d_name, &about, 0))
            continue;
        total += (size_t)about.st_size;
        if (*oldest && about.st_mtime >= oldest_time) continue;
        oldest_time = about.st_mtime;
        snprintf(oldest, sizeof oldest, "%s", entry->d_name);
    }
    return total > cap_bytes && !unlinkat(dirfd(listing), oldest, 0);
}

void cache_put(cache_key key, const void *data, size_t size, size_t cap_bytes)
{
    char folder[PATH_MAX], path[PATH_MAX];
    file_draft draft;
    if (!find_entry(key, folder, path) || file_make_folders(folder, nullptr) ||
        file_open(path, &draft, nullptr))
        return;
    XXH64_hash_t sum = XXH3_64bits(data, size);
    fwrite(data, 1, size, draft.stream);
    fwrite(&sum, sizeof sum, 1, draft.stream);
    file_commit(&draft, nullptr);

    DIR *listing = opendir(folder);
    if (!listing) return;
    while (evict_one(listing, cap_bytes)) {
    }
    closedir(listing);
}
