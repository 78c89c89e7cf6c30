#include "formats/json_array.h"

#include "base/error.h"
#include "base/system.h"
#include "formats/unzip.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    number_kind kind;
    size_t width;
} types[] = {
    {"uint8", NUMBER_UNSIGNED, 1},  {"int8", NUMBER_SIGNED, 1},   {"logical", NUMBER_UNSIGNED, 1},
    {"uint16", NUMBER_UNSIGNED, 2}, {"int16", NUMBER_SIGNED, 2},  {"uint32", NUMBER_UNSIGNED, 4},
    {"int32", NUMBER_SIGNED, 4},    {"int64", NUMBER_SIGNED, 8},  {"uint64", NUMBER_UNSIGNED, 8},
    {"single", NUMBER_REAL, 4},     {"float32", NUMBER_REAL, 4},  {"double", NUMBER_REAL, 8},
    {"float64", NUMBER_REAL, 8},    {"byte", NUMBER_UNSIGNED, 1},
};

bool json_is_jdata(const cJSON *node)
{
    return cJSON_IsObject(node) &&
           (cJSON_HasObjectItem(node, "_ArrayType_") || cJSON_HasObjectItem(node, "_ArraySize_"));
}

/* Sets the sizes past the rank, and gives the product of all, which may be vast. */
static double complete_sizes(json_array *array)
{
    double count = 1;
    for (size_t axis = 0; axis < JSON_ARRAY_MAX_RANK; axis++) {
        if (axis >= array->rank) array->size[axis] = 1;
        count *= (double)array->size[axis];
    }
    return count;
}

/* Room for the elements that the sizes call for, or a refusal if they could not fit. */
static lf_status allocate(json_array *array, lf_error *err)
{
    double count = complete_sizes(array);
    if (count == 0) return FAIL(err, LF_ERR_INPUT, "holds no numbers");
    double bytes = count * (double)array->width;
    /* Looking up the machine's memory takes too long to do for every short vector. */
    if (bytes < 1e6 || bytes <= (double)system_memory_bytes())
        array->data = calloc((size_t)bytes, 1);
    if (!array->data)
        return FAIL(err, LF_ERR_MEMORY, "%.3g GB of numbers do not fit in memory", bytes / 1e9);
    array->count = (size_t)count;
    return LF_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the rank. */
static lf_status fill_from_lists(const cJSON *node, const json_array *array, size_t axis,
                                 double **next, lf_error *err)
{
    if (axis == array->rank) return json_number(node, (*next)++, err);
    size_t length = cJSON_IsArray(node) ? (size_t)cJSON_GetArraySize(node) : 0, place = 1;
    if (length != array->size[axis])
        return FAIL(err, LF_ERR_INPUT, "must be a list of %zu like the first", array->size[axis]);
    for (const cJSON *item = node->child; item; item = item->next, place++) {
        lf_status status = fill_from_lists(item, array, axis + 1, next, err);
        if (status == LF_OK) continue;
        error_prefix(err, "%s %zu", axis + 1 < array->rank ? "row" : "item", place);
        return status;
    }
    return LF_OK;
}

static lf_status read_lists(const cJSON *node, json_array *array, lf_error *err)
{
    *array = (json_array){.kind = NUMBER_REAL, .width = sizeof(double)};
    for (const cJSON *first = node; cJSON_IsArray(first); first = first->child) {
        if (array->rank == JSON_ARRAY_MAX_RANK)
            return FAIL(err, LF_ERR_INPUT, "has lists nested too deeply for an array");
        array->size[array->rank++] = (size_t)cJSON_GetArraySize(first);
    }
    lf_status status = allocate(array, err);
    double *next = array->data;
    return status ? status : fill_from_lists(node, array, 0, &next, err);
}

static lf_status read_sizes(const cJSON *sizes, json_array *array, lf_error *err)
{
    bool listed = cJSON_IsArray(sizes);
    const cJSON *item = listed ? sizes->child : sizes;
    do {
        double size = cJSON_IsNumber(item) ? item->valuedouble : 0;
        if (!(size >= 1 && size <= 1e12) || size != floor(size) ||
            array->rank == JSON_ARRAY_MAX_RANK)
            return FAIL(err, LF_ERR_INPUT, "_ArraySize_ must be up to %d whole numbers above 0",
                        JSON_ARRAY_MAX_RANK);
        array->size[array->rank++] = (size_t)size;
        item = item->next;
    } while (listed && item);
    return LF_OK;
}

static const char *member_text(const cJSON *node, const char *key, const char *fallback)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(node, key));
    return text ? text : fallback;
}

static lf_status read_header(const cJSON *node, json_array *array, lf_error *err)
{
    static const char *const unbuilt[] = {"_ArrayIsComplex_", "_ArrayIsSparse_", "_ArrayShape_",
                                          "_ArrayShuffle_", "_ArrayChunks_"};
    for (size_t i = 0; i < COUNT(unbuilt); i++) {
        const cJSON *member = cJSON_GetObjectItem(node, unbuilt[i]);
        if (member && !cJSON_IsFalse(member) && cJSON_GetNumberValue(member) != 0)
            return FAIL(err, LF_ERR_UNSUPPORTED, "not supported: arrays with %s", unbuilt[i]);
    }
    if (strcasecmp(member_text(node, "_ArrayZipEndian_", "little"), "little") != 0)
        return FAIL(err, LF_ERR_UNSUPPORTED, "not supported: big-endian arrays");

    const char *type = member_text(node, "_ArrayType_", "");
    for (size_t i = 0; i < COUNT(types); i++) {
        if (strcasecmp(type, types[i].name) == 0)
            *array = (json_array){.kind = types[i].kind, .width = types[i].width};
    }
    if (!array->width)
        return FAIL(err, LF_ERR_INPUT,
                    "_ArrayType_ \"%.40s\" is not a type of integer, single or double", type);

    const char *order = member_text(node, "_ArrayOrder_", "row");
    array->first_fastest = strncasecmp(order, "c", 1) == 0;
    if (!array->first_fastest && strncasecmp(order, "r", 1) != 0)
        return FAIL(err, LF_ERR_INPUT, "_ArrayOrder_ must be row or column, not \"%.40s\"", order);
    return read_sizes(cJSON_GetObjectItem(node, "_ArraySize_"), array, err);
}

/* Listed elements are kept as doubles, whatever type the header names. */
static lf_status read_listed_data(const cJSON *data, json_array *array, lf_error *err)
{
    json_array listed;
    lf_status status = read_lists(data, &listed, err);
    double count = complete_sizes(array);
    array->data = listed.data;
    array->kind = listed.kind;
    array->width = listed.width;
    array->count = listed.count;
    if (!status && count != (double)listed.count)
        status = FAIL(err, LF_ERR_INPUT, "holds %zu numbers, but _ArraySize_ calls for %.0f",
                      listed.count, count);
    return status;
}

/* The address lies in the bytes of a raw node's number, since the parser makes no raw nodes. */
cJSON *json_array_lend(const json_array *array)
{
    size_t type = 0;
    while (type < COUNT(types) &&
           (types[type].kind != array->kind || types[type].width != array->width))
        type++;
    if (type == COUNT(types)) return nullptr;
    cJSON *node = cJSON_CreateObject(), *sizes = cJSON_AddArrayToObject(node, "_ArraySize_");
    cJSON *data = cJSON_AddRawToObject(node, "_ArrayData_", "null");
    bool whole = sizes && data && cJSON_AddStringToObject(node, "_ArrayType_", types[type].name) &&
                 cJSON_AddStringToObject(node, "_ArrayOrder_", array->first_fastest ? "c" : "r");
    for (size_t axis = 0; whole && axis < array->rank; axis++)
        whole = cJSON_AddItemToArray(sizes, cJSON_CreateNumber((double)array->size[axis]));
    if (!whole) {
        cJSON_Delete(node);
        return nullptr;
    }
    memcpy(&data->valuedouble, &array->data, sizeof array->data);
    return node;
}

bool json_array_borrow(const cJSON *node, json_array *array)
{
    const cJSON *data = cJSON_GetObjectItem(node, "_ArrayData_");
    if (!cJSON_IsRaw(data) || read_header(node, array, nullptr)) return false;
    array->count = (size_t)complete_sizes(array);
    memcpy(&array->data, &data->valuedouble, sizeof array->data);
    return true;
}

static lf_status read_jdata(const cJSON *node, size_t most, json_array *array, lf_error *err)
{
    lf_status status = read_header(node, array, err);
    if (status) return status;
    json_array lent = {};
    if (json_array_borrow(node, &lent)) {
        status = allocate(array, err);
        if (!status) memcpy(array->data, lent.data, array->count * array->width);
        return status;
    }
    bool zipped = cJSON_HasObjectItem(node, "_ArrayZipData_");
    const char *key = zipped ? "_ArrayZipData_" : "_ArrayData_";
    const cJSON *data = cJSON_GetObjectItem(node, key);
    if (!data) return FAIL(err, LF_ERR_INPUT, "has neither _ArrayData_ nor _ArrayZipData_");
    if (cJSON_IsString(data)) {
        if (complete_sizes(array) > (double)most)
            return FAIL(err, LF_ERR_INPUT,
                        "_ArraySize_ calls for %.0f numbers, and the limit is %zu",
                        complete_sizes(array), most);
        status = allocate(array, err);
        if (status) return status;
        const char *codec = zipped ? member_text(node, "_ArrayZipType_", "") : "base64";
        status =
            unzip_base64(codec, data->valuestring, array->data, array->count * array->width, err);
    } else {
        status = read_listed_data(data, array, err);
    }
    if (status) error_prefix(err, "%s", key);
    return status;
}

lf_status json_array_read(const cJSON *node, size_t most, json_array *array, lf_error *err)
{
    *array = (json_array){};
    lf_status status =
        json_is_jdata(node) ? read_jdata(node, most, array, err) : read_lists(node, array, err);
    if (status) {
        free(array->data);
        array->data = nullptr;
    }
    return status;
}

double json_array_at(const json_array *array, size_t index)
{
#define ELEMENT(type) (double)((const type *)array->data)[index]
    bool is_signed = array->kind == NUMBER_SIGNED;
    if (array->kind == NUMBER_REAL) return array->width == 4 ? ELEMENT(float) : ELEMENT(double);
    switch (array->width) {
    case 1: return is_signed ? ELEMENT(int8_t) : ELEMENT(uint8_t);
    case 2: return is_signed ? ELEMENT(int16_t) : ELEMENT(uint16_t);
    case 4: return is_signed ? ELEMENT(int32_t) : ELEMENT(uint32_t);
    default: return is_signed ? ELEMENT(int64_t) : ELEMENT(uint64_t);
    }
#undef ELEMENT
}

lf_status json_array_reorder(json_array *array, bool first_fastest, lf_error *err)
{
    if (array->first_fastest == first_fastest) return LF_OK;
    json_array turned = *array;
    turned.data = nullptr;
    turned.first_fastest = first_fastest;
    lf_status status = allocate(&turned, err);
    if (status) return status;
    for (size_t from = 0; from < array->count; from++) {
        /* The old order's fastest index is the new order's slowest. */
        size_t rest = from, to = 0;
        for (size_t i = 0; i < array->rank; i++) {
            size_t size = array->size[first_fastest ? array->rank - 1 - i : i];
            to = to * size + rest % size;
            rest /= size;
        }
        memcpy((char *)turned.data + to * array->width, (char *)array->data + from * array->width,
               array->width);
    }
    free(array->data);
    *array = turned;
    return LF_OK;
}

lf_status json_array_to_floats(json_array *array, lf_error *err)
{
    if (array->kind == NUMBER_REAL && array->width == sizeof(float)) return LF_OK;
    json_array floats = *array;
    floats.data = nullptr;
    floats.kind = NUMBER_REAL;
    floats.width = sizeof(float);
    lf_status status = allocate(&floats, err);
    if (status) return status;
    for (size_t i = 0; i < array->count; i++)
        ((float *)floats.data)[i] = (float)json_array_at(array, i);
    free(array->data);
    *array = floats;
    return LF_OK;
}

lf_status json_table_read(const cJSON *node, size_t most, json_array *table, lf_error *err)
{
    lf_status status = json_array_read(node, most, table, err);
    if (status) return status;
    if (table->rank < 2) {
        table->size[0] = 1;
        table->size[1] = table->count;
        table->rank = 2;
    }
    status = table->rank > 2 ? FAIL(err, LF_ERR_INPUT, "must be a list of rows of numbers")
                             : json_array_reorder(table, false, err);
    if (status) {
        free(table->data);
        table->data = nullptr;
    }
    return status;
}

lf_status json_vector_read(const cJSON *node, double *numbers, size_t least, size_t most,
                           lf_error *err)
{
    json_array array;
    lf_status status = json_array_read(node, most, &array, err);
    if (status) return status;
    if (array.count >= least && array.count <= most) {
        for (size_t i = 0; i < array.count; i++)
            numbers[i] = json_array_at(&array, i);
    } else if (least == most) {
        status = FAIL(err, LF_ERR_INPUT, "needs %zu number%s, not %zu", most, most > 1 ? "s" : "",
                      array.count);
    } else {
        status =
            FAIL(err, LF_ERR_INPUT, "needs %zu to %zu numbers, not %zu", least, most, array.count);
    }
    free(array.data);
    return status;
}
