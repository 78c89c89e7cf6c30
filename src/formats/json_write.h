/* What cJSON lacks for writing. Like its own, these calls do nothing to a nullptr object. */
#ifndef FORMATS_JSON_WRITE_H
#define FORMATS_JSON_WRITE_H

#include <lightfast/device.h>
#include <lightfast/scene.h>

#include <cjson/cJSON.h>
#include <stdio.h>

/* Exact for all 64 bits. */
void json_put_count(cJSON *object, const char *key, uint64_t count);
void json_put_counts(cJSON *object, const char *key, const size_t *counts, size_t length);
void json_put_numbers(cJSON *object, const char *key, const double *numbers, size_t length);

/* A string of valid UTF-8, whatever bytes a user's name for something holds. */
cJSON *json_new_text(const char *text);
/* Gives `object` the id, name, driver and note of a device. */
void json_put_device(cJSON *object, const lf_device *device);
cJSON *json_new_medium(const lf_medium *medium);

/* Adds `item` to `parent`, which is an array if `key` is nullptr, or else frees it. */
void json_put(cJSON *parent, const char *key, cJSON *item);

/* Puts `item` in place of the member at `path`, such as "Optode.Source.Pos", and makes any objects
 * that are missing above it. A nullptr item removes the member. */
void json_set_path(cJSON *root, const char *path, cJSON *item);

/* Makes every number print so that it reads back the same: cJSON drops the last bit of some, and
 * has no NaN or infinity. False if memory ran out. */
bool json_spell_numbers(cJSON *node);

/* Writes `root`, and frees it. */
lf_status json_write(FILE *stream, cJSON *root, lf_error *err);

#endif
