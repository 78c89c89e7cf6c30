#include "formats/json_write.h"

#include <iconv.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void json_put(cJSON *parent, const char *key, cJSON *item)
{
    if (!(key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item)))
        cJSON_Delete(item);
}

void json_put_count(cJSON *object, const char *key, uint64_t count)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, count);
    json_put(object, key, cJSON_CreateRaw(digits));
}

void json_put_counts(cJSON *object, const char *key, const size_t *counts, size_t length)
{
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; i < length; i++)
        json_put_count(list, NULL, counts[i]);
}

void json_put_numbers(cJSON *object, const char *key, const double *numbers, size_t length)
{
    json_put(object, key, cJSON_CreateDoubleArray(numbers, (int)length));
}

static void mask_bad_utf8(char *text)
{
    while (*text > 0 && *text < 0x7f) /* Plain ASCII need not wait for iconv to load. */
        text++;
    if (!*text) return;
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)decoder == -1) return;
    for (size_t left = strlen(text); left;) {
        wchar_t character;
        char *out = (char *)&character;
        size_t room = sizeof character;
        iconv(decoder, &text, &left, &out, &room);
        if (room) *text = '?';
    }
    iconv_close(decoder);
}

cJSON *json_new_text(const char *text)
{
    cJSON *item = cJSON_CreateString(text);
    if (item) mask_bad_utf8(item->valuestring);
    return item;
}

cJSON *json_new_medium(const lf_medium *medium)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddNumberToObject(item, "mua", medium->mua);
    cJSON_AddNumberToObject(item, "mus", medium->mus);
    cJSON_AddNumberToObject(item, "g", medium->g);
    cJSON_AddNumberToObject(item, "n", medium->n);
    return item;
}
