#include "formats/seeds_read.h"

#include "base/error.h"
#include "base/file.h"
#include "formats/bjdata_read.h"
#include "formats/json_array.h"
#include "formats/mch.h"

#include <stdlib.h>
#include <string.h>

static const char no_seeds[] = "holds no seeds; save them with -q 1";
static const char no_photons[] = "holds no detected photons";

bool seeds_is_file(const char *path)
{
    return strcasestr(path, ".mch") || strcasestr(path, ".jdat") || strcasestr(path, ".jdt") ||
           strcasestr(path, ".jdb");
}

static uint32_t detector_of(const mch_header *header, const char *row)
{
    float column;
    memcpy(&column, row, sizeof column);
    uint32_t number = column > 0 && column < 4e9F ? (uint32_t)column : 0;
    return header->sources > 1 ? number % MCH_SOURCE_STEP : number;
}

static lf_status read_mch(const char *bytes, size_t size, seed_list *seeds, lf_error *err)
{
    size_t most = size / sizeof(lf_ticket) + 1;
    seeds->tickets = malloc(most * sizeof *seeds->tickets);
    seeds->detectors = malloc(most * sizeof *seeds->detectors);
    if (!seeds->tickets || !seeds->detectors) return FAIL(err, LF_ERR_MEMORY, "no memory");
    bool numbered = true;
    for (const char *end = bytes + size; bytes < end;) {
        mch_header header;
        if ((size_t)(end - bytes) < sizeof header) return FAIL(err, LF_ERR_INPUT, "is cut short");
        memcpy(&header, bytes, sizeof header);
        bytes += sizeof header;
        if (memcmp(header.magic, "MCXH", sizeof header.magic) != 0 || header.version != 1)
            return FAIL(err, LF_ERR_INPUT, "has a block that is not of version 1 of .mch");
        if (header.seed_bytes != sizeof(lf_ticket)) return FAIL(err, LF_ERR_INPUT, no_seeds);
        size_t row_bytes = header.columns * sizeof(float), rows = header.saved;
        if ((size_t)(end - bytes) / (row_bytes + sizeof(lf_ticket)) < rows)
            return FAIL(err, LF_ERR_INPUT, "is cut short");
        numbered &=
            header.columns && (!header.column_mask || header.column_mask & LF_COLUMN_DETECTOR);
        for (size_t row = 0; row < rows; row++, bytes += row_bytes)
            seeds->detectors[seeds->count + row] = detector_of(&header, bytes);
        memcpy(seeds->tickets + seeds->count, bytes, rows * sizeof(lf_ticket));
        bytes += rows * sizeof(lf_ticket);
        seeds->count += rows;
        seeds->sources = header.sources;
    }
    if (!numbered) {
        free(seeds->detectors);
        seeds->detectors = nullptr;
    }
    return seeds->count ? LF_OK : FAIL(err, LF_ERR_INPUT, no_photons);
}

lf_status seeds_from_json(const cJSON *node, seed_list *seeds, lf_error *err)
{
    json_array rows;
    lf_status status = json_table_read(node, sizeof(lf_ticket) * LF_MAX_TICKETS, &rows, err);
    if (status) return status;
    /* Wider numbers are narrowed where they lie. */
    uint8_t *bytes = rows.data;
    seeds->tickets = rows.data;
    seeds->count = rows.size[0];
    bool sound = rows.size[1] == sizeof(lf_ticket);
    bool are_bytes = rows.kind == NUMBER_UNSIGNED && rows.width == 1;
    for (size_t i = 0; !are_bytes && sound && i < rows.count; i++) {
        double value = json_array_at(&rows, i);
        sound = value >= 0 && value <= UINT8_MAX;
        if (sound) bytes[i] = (uint8_t)value;
    }
    return sound ? LF_OK : FAIL(err, LF_ERR_INPUT, "needs rows of %zu bytes", sizeof(lf_ticket));
}

static lf_status read_detectors(const cJSON *node, seed_list *seeds, lf_error *err)
{
    json_array numbers;
    lf_status status = json_array_read(node, seeds->count, &numbers, err);
    if (!status && numbers.count != seeds->count)
        status = FAIL(err, LF_ERR_INPUT, "has %zu rows, and seed %zu", numbers.count, seeds->count);
    if (!status && !(seeds->detectors = malloc(seeds->count * sizeof *seeds->detectors)))
        status = FAIL(err, LF_ERR_MEMORY, "no memory");
    for (size_t i = 0; !status && i < seeds->count; i++) {
        double number = json_array_at(&numbers, i);
        seeds->detectors[i] = number > 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
    }
    free(numbers.data);
    if (status) error_prefix(err, "detid");
    return status;
}

static lf_status read_tree(const cJSON *root, seed_list *seeds, lf_error *err)
{
    const cJSON *data = cJSON_GetObjectItem(root, "MCXData");
    const cJSON *photons = cJSON_GetObjectItem(data, "PhotonData");
    const cJSON *info = cJSON_GetObjectItem(data, "Info");
    const cJSON *saved = cJSON_GetObjectItem(info, "SavedPhoton");
    double sources = cJSON_GetNumberValue(cJSON_GetObjectItem(info, "TotalSource"));
    seeds->sources = sources >= 1 && sources <= LF_MAX_SOURCES ? (size_t)sources : 0;
    if (!photons || cJSON_GetNumberValue(saved) == 0) return FAIL(err, LF_ERR_INPUT, no_photons);
    const cJSON *rows = cJSON_GetObjectItem(photons, "seed");
    if (!rows) return FAIL(err, LF_ERR_INPUT, no_seeds);
    lf_status status = seeds_from_json(rows, seeds, err);
    if (status) error_prefix(err, "seed");
    const cJSON *numbers = cJSON_GetObjectItem(photons, "detid");
    return status || !numbers ? status : read_detectors(numbers, seeds, err);
}

lf_status seeds_read(const char *path, seed_list *seeds, lf_error *err)
{
    char *bytes;
    size_t size;
    lf_status status = file_read(path, &bytes, &size, err);
    if (status) return status;
    if (strncmp(bytes, "MCXH", strlen("MCXH")) == 0) {
        status = read_mch(bytes, size, seeds, err);
    } else if (strcasestr(basename(path), ".mch")) {
        status = FAIL(err, LF_ERR_INPUT, "does not start with MCXH, as a .mch file does");
    } else {
        cJSON *root;
        status = (strcasestr(basename(path), ".jdb") ? bjdata_parse : json_parse)(bytes, size,
                                                                                  &root, err);
        if (!status) status = read_tree(root, seeds, err);
        cJSON_Delete(root);
    }
    free(bytes);
    if (status) error_prefix(err, "%s", path);
    return status;
}
