/* What `lightfast why` would print and write. */
#include "binding.h"

#include "cli/why.h"

static lf_status write_text(FILE *stream, void *results, lf_error *)
{
    why_print_heading(stream, results);
    why_print(stream, results, 0);
    return LF_OK;
}

PyObject *why_forms(const char *subject, const lf_device *device, lf_why *why)
{
    static file_writer *const writers[] = {why_write_json, write_text, why_write_svg};
    why_results results = {.subject = subject, .device = device, .count = 1, .each = {why}};
    PyObject *forms = PyList_New(0);
    for (size_t i = 0; forms && i < COUNT(writers); i++)
        append(&forms, written_by(writers[i], &results));
    return forms;
}
