/* libFuzzer's entry points. LIGHTFAST_FUZZ names the target. */
#include "../support/files.h"
#include "base/error.h"
#include "base/file.h"
#include "base/mapping.h"
#include "targets.h"

#include <lzma.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
lf_status __wrap_mapping_open(const char *path, mapping *map, lf_error *err);
void __wrap_mapping_close(mapping *map);
void *__wrap_malloc(size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_malloc(size_t size), *__real_calloc(size_t count, size_t size);
lzma_ret __wrap_lzma_auto_decoder(lzma_stream *stream, uint64_t, uint32_t flags);
lzma_ret __real_lzma_auto_decoder(lzma_stream *stream, uint64_t limit, uint32_t flags);

enum { SCARCE_BYTES = 1 << 20, DICTIONARY_BYTES = 32 << 20 };

static bool memory_is_scarce;

void *__wrap_malloc(size_t size)
{
    return memory_is_scarce && size > SCARCE_BYTES ? nullptr : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return memory_is_scarce && size && count > SCARCE_BYTES / size ? nullptr
                                                                   : __real_calloc(count, size);
}

/* A header may rightly ask for a large dictionary, and liblzma's own malloc is not wrapped. */
lzma_ret __wrap_lzma_auto_decoder(lzma_stream *stream, uint64_t, uint32_t flags)
{
    return __real_lzma_auto_decoder(stream, DICTIONARY_BYTES, flags);
}

/* ASan cannot see a read past the end of a mapped file, so these put it on the heap. */
lf_status __wrap_mapping_open(const char *path, mapping *map, lf_error *err)
{
    *map = (mapping){};
    if (!file_is_regular(path)) return FAIL(err, LF_ERR_IO, "\"%s\" is not a regular file", path);
    char *text;
    lf_status status = file_read(path, &text, &map->size, err);
    if (map->size) map->data = memcpy(malloc(map->size), text, map->size);
    free(text);
    return status;
}

void __wrap_mapping_close(mapping *map)
{
    free(map->data);
    *map = (mapping){};
}

static const fuzz_target *chosen_target(void)
{
    const char *name = getenv("LIGHTFAST_FUZZ");
    for (size_t i = 0; name && i < fuzz_target_count; i++)
        if (!strcmp(name, fuzz_targets[i].name)) return &fuzz_targets[i];
    fputs("Set LIGHTFAST_FUZZ to one of:", stderr);
    for (size_t i = 0; i < fuzz_target_count; i++)
        fprintf(stderr, " %s", fuzz_targets[i].name);
    fputs("\n", stderr);
    _Exit(EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const fuzz_target *target = chosen_target();
    const uint8_t *end = data + size;
    for (size_t i = 0; i < MOST_FILES && target->files[i]; i++) {
        bool last = i + 1 == MOST_FILES || !target->files[i + 1];
        const uint8_t *cut = last ? nullptr : memchr(data, '\f', (size_t)(end - data));
        if (file_write(target->files[i], data, (size_t)((cut ? cut : end) - data), nullptr))
            abort();
        data = cut ? cut + 1 : end;
    }
    lf_error err = {""};
    memory_is_scarce = target->expands;
    if (target->read(target->files, &err) && !err.message[0]) abort(); /* A refusal says why. */
    memory_is_scarce = false;
    return 0;
}
