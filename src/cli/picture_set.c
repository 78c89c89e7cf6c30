#include "cli/picture_set.h"

#include "base/error.h"
#include "base/rescue.h"
#include "cli/output_set.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* All numbers are as long as the last, so that the names sort. */
picture_name picture_set_name(const picture_set *set, size_t index)
{
    picture_name name;
    const char *ending = file_has_ending(set->path, ".png") ? strrchr(set->path, '.') : nullptr;
    int stem = (int)(ending ? (size_t)(ending - set->path) : strlen(set->path));
    int digits = snprintf(nullptr, 0, "%04zu", set->first + (set->count - 1) * set->step);
    if (set->count == 1)
        snprintf(name.text, sizeof name.text, "%s", set->path);
    else
        snprintf(name.text, sizeof name.text, "%.*s-%0*zu%s", stem, set->path, digits,
                 set->first + index * set->step, ending ? ending : ".png");
    return name;
}

static picture_name waiting_name(const picture_set *set, size_t index)
{
    picture_name name = picture_set_name(set, index);
    size_t used = strlen(name.text);
    if (set->count > 1) snprintf(name.text + used, sizeof name.text - used, ".%d.part", getpid());
    return name;
}

lf_status picture_set_check(const picture_set *set, const char *input, lf_error *err)
{
    struct stat info;
    if (set->count > 1 && (file_is_same(set->path, "/dev/stdout") ||
                           (!stat(set->path, &info) && !S_ISREG(info.st_mode))))
        return FAIL(err, LF_ERR_INPUT, "\"%s\" cannot take %zu pictures; choose one with --frames",
                    set->path, set->count);
    lf_status status = LF_OK;
    for (size_t i = 0; !status && i < set->count; i++)
        status = output_check_path(picture_set_name(set, i).text,
                                   (input_paths){&input, input != nullptr}, err);
    return status;
}

static lf_status write_picture(const char *path, const raster *image, unsigned threads,
                               lf_error *err)
{
    file_draft draft;
    lf_status status = file_open(path, &draft, err);
    if (!status) status = png_write(draft.stream, image, threads, err);
    if (!status) status = file_commit(&draft, err);
    file_abandon(&draft);
    return status;
}

typedef struct next_picture {
    picture_set *set;
    const raster *image;
    unsigned threads;
} next_picture;

static lf_status write_elsewhere(const char *folder, void *user, lf_error *err)
{
    const next_picture *next = user;
    picture_set *set = next->set;
    rescued_path path = rescue_path(folder, picture_set_name(set, set->written).text);
    lf_status status = write_picture(path.text, next->image, next->threads, err);
    if (!status && !set->refuge[0]) snprintf(set->refuge, sizeof set->refuge, "%s", folder);
    return status;
}

static lf_status write_at_home(next_picture *next, lf_error *err)
{
    picture_set *set = next->set;
    lf_status status =
        write_picture(waiting_name(set, set->written).text, next->image, next->threads, err);
    set->at_home += !status;
    const char *results = set->count > 1 ? "it and the later pictures" : "the picture";
    if (status != LF_ERR_IO || file_is_pipe(set->path)) return status;
    if (!rescue(results, write_elsewhere, next, err)) return status;
    set->fault = *err;
    return LF_OK;
}

lf_status picture_set_write(picture_set *set, const raster *image, unsigned threads, lf_error *err)
{
    next_picture next = {set, image, threads};
    lf_status status =
        set->refuge[0] ? write_elsewhere(set->refuge, &next, err) : write_at_home(&next, err);
    set->written += !status;
    return status;
}

static lf_status name_pictures(const picture_set *set, lf_status status, lf_error *err)
{
    if (set->count == 1) return status;
    size_t named = 0;
    for (; !status && named < set->at_home; named += !status) {
        picture_name name = picture_set_name(set, named);
        if (rename(waiting_name(set, named).text, name.text))
            status = FAIL(err, LF_ERR_IO, "cannot write \"%s\": %s", name.text, strerror(errno));
    }
    for (size_t i = 0; status && i < set->at_home; i++)
        unlink((i < named ? picture_set_name : waiting_name)(set, i).text);
    return status;
}

lf_status picture_set_end(const picture_set *set, lf_status status, lf_error *err)
{
    if (!set->refuge[0] && status == LF_ERR_DEVICE && set->at_home) {
        if (!name_pictures(set, LF_OK, err))
            error_prefix(err, "only the first %zu picture(s) were drawn", set->at_home);
        return status;
    }
    if (!set->refuge[0]) return name_pictures(set, status, err);
    if (!name_pictures(set, LF_OK, err) && !status)
        return FAIL(err, LF_ERR_IO, "%s", set->fault.message);
    error_prefix(err, "%s; then", set->fault.message);
    return LF_ERR_IO;
}
