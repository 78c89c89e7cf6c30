#include "formats/json_write.h"

#include "base/error.h"
#include "formats/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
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
        json_put_count(list, nullptr, counts[i]);
}

void json_put_numbers(cJSON *object, const char *key, const double *numbers, size_t length)
{
    json_put(object, key, cJSON_CreateDoubleArray(numbers, (int)length));
}

cJSON *json_new_text(const char *text)
{
    cJSON *item = cJSON_CreateString(text);
    if (item) utf8_mask_errors(item->valuestring);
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

void json_set_path(cJSON *root, const char *path, cJSON *item)
{
    char names[128], *rest = names;
    snprintf(names, sizeof names, "%s", path);
    const char *name = strsep(&rest, ".");
    for (; rest; name = strsep(&rest, ".")) {
        cJSON *section = cJSON_GetObjectItem(root, name);
        root = section || !item ? section : cJSON_AddObjectToObject(root, name);
    }
    if (item && cJSON_HasObjectItem(root, name) && cJSON_ReplaceItemInObject(root, name, item))
        return;
    cJSON_DeleteItemFromObject(root, name);
    json_put(root, name, item);
}

/* The fewest digits, from 15 up, that give `number`. */
static void spell(double number, char *text, size_t size)
{
    snprintf(text, size, "%s",
             isnan(number) ? "\"_NaN_\""
             : number > 0  ? "\"_Inf_\""
                           : "\"-_Inf_\"");
    for (int digits = 15; isfinite(number) && digits <= 17; digits++) {
        snprintf(text, size, "%.*g", digits, number);
        if (strtod(text, nullptr) == number) return;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): cJSON limits the depth. */
bool json_spell_numbers(cJSON *node)
{
    if (!node) return false;
    for (cJSON *child = node->child; child; child = child->next)
        if (!json_spell_numbers(child)) return false;
    if (!cJSON_IsNumber(node)) return true;
    char text[32];
    spell(node->valuedouble, text, sizeof text);
    node->valuestring = strdup(text);
    node->type = (node->type & ~cJSON_Number) | cJSON_Raw;
    return node->valuestring;
}

lf_status json_write(FILE *stream, cJSON *root, lf_error *err)
{
    char *text = cJSON_Print(root);
    cJSON_Delete(root);
    if (!text) return FAIL(err, LF_ERR_MEMORY, "no memory for the JSON");
    fprintf(stream, "%s\n", text);
    cJSON_free(text);
    return LF_OK;
}

void json_put_device(cJSON *object, const lf_device *device)
{
    const lf_device_info *info = lf_device_describe(device);
    json_put(object, "id", json_new_text(info->id));
    json_put(object, "name", json_new_text(info->name));
    json_put(object, "driver", json_new_text(info->driver));
    json_put(object, "note", json_new_text(lf_device_note(device)));
}
