#include "formats/bjdata_read.h"

#include "base/error.h"
#include "formats/json_write.h"

#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEPTH = 16 };

typedef struct cursor {
    const char *at, *end;
} cursor;

static bool skip(cursor *c, const char *marker)
{
    size_t length = strlen(marker);
    if ((size_t)(c->end - c->at) < length || memcmp(c->at, marker, length) != 0) return false;
    c->at += length;
    return true;
}

static bool take(cursor *c, void *value, size_t size)
{
    if ((size_t)(c->end - c->at) < size) return false;
    memcpy(value, c->at, size);
    c->at += size;
    return true;
}

static bool take_count(cursor *c, uint64_t *count)
{
    size_t size = skip(c, "U") ? 1 : skip(c, "l") ? 4 : skip(c, "L") ? 8 : 0;
    *count = 0;
    return size && take(c, count, size);
}

/* A count and so many bytes, as text to be freed, or nullptr. */
static char *take_text(cursor *c, bool encode)
{
    uint64_t size;
    if (!take_count(c, &size) || size > (size_t)(c->end - c->at)) return nullptr;
    const char *bytes = c->at;
    c->at += size;
    if (!encode) return strndup(bytes, size);
    char *text = calloc(BASE64_ENCODE_RAW_LENGTH(size) + 1, 1);
    if (text) base64_encode_raw(text, size, (const uint8_t *)bytes);
    return text;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_DEPTH. */
static cJSON *take_node(cursor *c, int depth)
{
    double real;
    uint64_t count;
    bool packed = skip(c, "[$U#");
    if (packed || skip(c, "S")) {
        char *text = take_text(c, packed);
        cJSON *node = text ? cJSON_CreateString(text) : nullptr;
        free(text);
        return node;
    }
    if (skip(c, "D")) return take(c, &real, sizeof real) ? cJSON_CreateNumber(real) : nullptr;
    bool object = skip(c, "{");
    if (!object && !skip(c, "["))
        return take_count(c, &count) ? cJSON_CreateNumber((double)count) : nullptr;
    cJSON *node = object ? cJSON_CreateObject() : cJSON_CreateArray();
    while (!skip(c, object ? "}" : "]")) {
        char *key = object ? take_text(c, false) : nullptr;
        cJSON *child = depth < MOST_DEPTH && (key || !object) ? take_node(c, depth + 1) : nullptr;
        bool taken = child;
        if (taken) json_put(node, key, child);
        free(key);
        if (taken) continue;
        cJSON_Delete(node);
        return nullptr;
    }
    return node;
}

lf_status bjdata_parse(const char *bytes, size_t size, cJSON **out, lf_error *err)
{
    *out = take_node(&(cursor){bytes, bytes + size}, 0);
    return *out ? LF_OK : FAIL(err, LF_ERR_INPUT, "is cut short, or Lightfast did not write it");
}
