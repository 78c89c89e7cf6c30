#include "formats/inp_read.h"

#include "base/file.h"
#include "formats/json_write.h"
#include "formats/mesh_scan.h"

#include <lightfast/photon.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_NUMBERS = 4 };

typedef struct record {
    double numbers[MOST_NUMBERS];
    size_t count;
} record;

bool inp_is_file(const char *path, const char *text)
{
    if (file_has_ending(path, ".inp")) return true;
    return !strcasestr(path, ".json") && isdigit((unsigned char)text[strspn(text, " \t\r\n")]) &&
           file_is_regular(path);
}

/* Any text after a record is a comment, with or without a mark. */
static bool number_follows(scanner *s)
{
    if (!scan_row_has_more(s)) return false;
    const char *at = s->at + (*s->at == '-' || *s->at == '+');
    return isdigit((unsigned char)at[*at == '.']);
}

/* Commas may part values. In "1,5 0 0" or "1,000,000" they do not, and numbers would be lost. */
static void refuse_commas_in_numbers(scanner *s, const char *start)
{
    bool surplus = number_follows(s), tight_comma = false, other_gap = surplus, in_gap = false;
    for (const char *c = start + 1; c < s->at; c++) {
        bool after_digit = isdigit((unsigned char)c[-1]), digit = isdigit((unsigned char)*c);
        tight_comma |= *c == ',' && after_digit && isdigit((unsigned char)c[1]);
        other_gap |= in_gap && digit;
        in_gap = *c != ',' && (in_gap || (after_digit && strchr(" \t;", *c)));
    }
    if (tight_comma && other_gap)
        scan_fail(s, LF_ERR_INPUT, "write numbers with a decimal point and with no comma in them");
}

/* Stays on the line, so that a fault that the caller finds is placed there. */
static record peek_record(scanner *s, const char *what, size_t least, size_t most)
{
    record r = {};
    const char *start = s->at;
    while (r.count < least || (r.count < most && number_follows(s)))
        r.numbers[r.count++] = scan_number(s, what);
    if (!s->status) refuse_commas_in_numbers(s, start);
    return r;
}

static record read_record(scanner *s, const char *what, size_t least, size_t most)
{
    record r = peek_record(s, what, least, most);
    scan_skip_row(s);
    return r;
}

static size_t check_count(scanner *s, double count, const char *what, size_t most)
{
    if (!(count >= 0 && count <= (double)most) || count != (double)(size_t)count)
        scan_fail(s, LF_ERR_INPUT, "expected %s from 0 to %zu, but found %g", what, most, count);
    return s->status ? 0 : (size_t)count;
}

/* A name ends at a space, unless it is in quotes. It stays on the line. */
static void read_name(scanner *s, const char *what, cJSON *object, const char *key)
{
    if (!scan_row_has_more(s)) scan_fail(s, LF_ERR_INPUT, "expected %s, but the file ends", what);
    if (s->status) return;
    size_t length = strcspn(s->at, s->at > s->data && s->at[-1] == '"' ? "\"\r\n" : " \t\r\n");
    char *name = strndup(s->at, length);
    if (!cJSON_AddStringToObject(object, key, name)) scan_fail(s, LF_ERR_MEMORY, "no memory");
    free(name);
    s->at += length;
}

static cJSON *new_list(const double *numbers, size_t count)
{
    return cJSON_CreateDoubleArray(numbers, (int)count);
}

static void read_grid(scanner *s, cJSON *domain)
{
    double step[3], size[3];
    for (int axis = 0; axis < 3; axis++) {
        record r = read_record(s, "a voxel's size and the number of voxels", 2, MOST_NUMBERS);
        step[axis] = r.numbers[0];
        size[axis] = r.numbers[1];
    }
    json_put_numbers(domain, "Step", step, 3);
    json_put_numbers(domain, "Dim", size, 3);
}

static void read_media(scanner *s, cJSON *domain)
{
    const char *what = "the number of media";
    size_t count = check_count(s, peek_record(s, what, 1, 1).numbers[0], what, LF_MAX_MEDIA - 1);
    scan_skip_row(s);
    cJSON *media = cJSON_AddArrayToObject(domain, "Media");
    json_put(media, nullptr, new_list((double[]){0, 0, 1, 1}, 4));
    for (size_t i = 0; i < count && !s->status; i++) {
        record r = read_record(s, "a medium's mus, g, mua and n", 4, 4);
        const double *n = r.numbers;
        json_put(media, nullptr, new_list((double[]){n[2], n[0], n[1], n[3]}, 4));
    }
}

/* True if they are MMC's sign of a wide-field detector: just one, of radius 0. */
static bool read_detectors(scanner *s, cJSON *optode)
{
    const char *what = "the number of detectors";
    record head = peek_record(s, what, 1, 2);
    size_t count = check_count(s, head.numbers[0], what, LF_MAX_DETECTORS);
    if (count && head.count < 2) scan_number(s, "the detectors' radius");
    scan_skip_row(s);
    cJSON *detectors = cJSON_AddArrayToObject(optode, "Detector");
    record r = {};
    for (size_t i = 0; i < count && !s->status; i++) {
        r = read_record(s, "a detector's x, y and z", 3, 4);
        if (r.count < 4) r.numbers[3] = head.numbers[1];
        json_put(detectors, nullptr, new_list(r.numbers, 4));
    }
    return count == 1 && r.numbers[3] == 0;
}

static void read_source_type(scanner *s, cJSON *source)
{
    static const char *const keys[] = {"Param1", "Param2"};
    if (number_follows(s))
        scan_fail(s, LF_ERR_INPUT, "more rows of numbers follow than the number of detectors says");
    if (s->at == s->end) return;
    read_name(s, "the source's type", source, "Type");
    scan_skip_row(s);
    for (size_t i = 0; i < COUNT(keys) && s->at < s->end; i++)
        json_put_numbers(source, keys[i],
                         read_record(s, "four of the source's parameters", 4, 4).numbers, 4);
    const char *type = cJSON_GetStringValue(cJSON_GetObjectItem(source, "Type"));
    if (!type || strncasecmp(type, "pattern", strlen("pattern")) != 0) return;
    read_name(s, "the pattern's file", cJSON_AddObjectToObject(source, "Pattern"), "Data");
    record shared = read_record(s, "the number of patterns", 0, 1);
    if (shared.count) cJSON_AddNumberToObject(source, "SrcNum", shared.numbers[0]);
}

static void read_screen(scanner *s, cJSON *optode)
{
    static const char *const keys[] = {"DetParam1", "DetParam2"};
    for (size_t i = 0; i < COUNT(keys); i++)
        json_put_numbers(optode, keys[i],
                         read_record(s, "four of the detector's parameters", 4, 4).numbers, 4);
    if (s->at < s->end) read_name(s, "the detector's pattern", optode, "DetPattern");
}

/* The seventh record tells the dialects apart: MMC's has one number, and MCX's has more. */
static bool read_geometry(scanner *s, cJSON *root, const record *position)
{
    cJSON *section = cJSON_CreateObject();
    read_name(s, "the volume's file or the mesh's tag", section, "Name");
    scan_skip_row(s);
    const char *start = s->at;
    bool mesh = peek_record(s, "a voxel's size or the first element", 1, MOST_NUMBERS).count == 1;
    json_put(section, mesh ? "MeshID" : "VolumeFile", cJSON_DetachItemFromObject(section, "Name"));
    if (s->status) {
        cJSON_Delete(section);
        return false;
    }
    json_put(root, mesh ? "Mesh" : "Domain", section);
    if (mesh) {
        scan_skip_row(s);
        return true;
    }
    s->at = start;
    cJSON_AddNumberToObject(section, "OriginType", position->numbers[3]);
    read_grid(s, section);
    read_media(s, section);
    return false;
}

static void read_records(scanner *s, cJSON *root)
{
    static const char *const times[] = {"T0", "T1", "Dt"};
    cJSON *session = cJSON_AddObjectToObject(root, "Session");
    cJSON *forward = cJSON_AddObjectToObject(root, "Forward");
    cJSON *optode = cJSON_AddObjectToObject(root, "Optode");
    cJSON *source = cJSON_AddObjectToObject(optode, "Source");
    cJSON_AddStringToObject(session, "ID", s->path);
    cJSON_AddNumberToObject(session, "Photons",
                            read_record(s, "the number of photons", 1, 1).numbers[0]);
    cJSON_AddNumberToObject(session, "RNGSeed", read_record(s, "the seed", 1, 1).numbers[0]);
    record position = read_record(s, "the source's x, y and z", 3, 4);
    json_put_numbers(source, "Pos", position.numbers, 3);
    json_put_numbers(source, "Dir", read_record(s, "the source's direction", 3, 4).numbers, 4);
    record gates = read_record(s, "the gates' start, end and width", 3, 3);
    for (size_t i = 0; i < COUNT(times); i++)
        cJSON_AddNumberToObject(forward, times[i], gates.numbers[i]);
    bool mesh = read_geometry(s, root, &position);
    bool wide_field = read_detectors(s, optode) && mesh;
    read_source_type(s, source);
    if (wide_field && number_follows(s)) read_screen(s, optode);
}

lf_status inp_read(const char *path, cJSON **root, lf_error *err)
{
    scanner s = scan_open(path, err);
    *root = cJSON_CreateObject();
    if (!*root) scan_fail(&s, LF_ERR_MEMORY, "no memory");
    read_records(&s, *root);
    return scan_close(&s);
}
