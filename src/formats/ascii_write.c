/* MMC's text: a line of index and value for each cell, counted from 1 in every gate. Between
 * the two stands the number of the pattern or layer, if there are several. */
#include "formats/output.h"

#include "base/error.h"
#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

enum { PAGES = 64, PAGE_LINES = 16384, LINE_BYTES = 40 };

typedef struct text_pages {
    const job_field *field;
    size_t first_line;
    size_t sizes[PAGES];
    char text[PAGES][PAGE_LINES * LINE_BYTES];
} text_pages;

static void print_page(void *shared, size_t page)
{
    text_pages *pages = shared;
    const job_field *field = pages->field;
    const size_t patterns = field->shape.patterns,
                 layer = field->count / output_layers(&field->shape);
    const size_t cells = layer / patterns / field->shape.gates;
    size_t first = pages->first_line + page * PAGE_LINES;
    char *end = pages->text[page];
    for (size_t i = first; i < first + PAGE_LINES && i < field->count; i++) {
        end += sprintf(end, "%zu", i / patterns % cells + 1);
        if (patterns > 1 || layer < field->count)
            end += sprintf(end, "\t%zu", i / layer * patterns + i % patterns + 1);
        float value = field->values[i];
        /* Most of a large field is zero, and printing a float is slow. */
        end = value == 0 ? stpcpy(end, "\t0.000000e+00\n") : end + sprintf(end, "\t%e\n", value);
    }
    pages->sizes[page] = (size_t)(end - pages->text[page]);
}

lf_status ascii_write(FILE *stream, photon_output *output, lf_error *err)
{
    text_pages *pages = malloc(sizeof *pages);
    if (!pages) return FAIL(err, LF_ERR_MEMORY, "no memory to print the output");
    pages->field = output_field(output);
    size_t lines = pages->field->count;
    for (size_t first = 0; first < lines; first += (size_t)PAGES * PAGE_LINES) {
        pages->first_line = first;
        parallel_for(PAGES, output->threads, print_page, pages);
        for (size_t page = 0; page < PAGES; page++)
            fwrite(pages->text[page], 1, pages->sizes[page], stream);
    }
    free(pages);
    return LF_OK;
}

lf_status faces_write(FILE *stream, photon_output *output, lf_error *)
{
    const lf_result *result = output->results->result;
    for (size_t i = 0; i < result->face_count; i++) {
        const lf_face face = result->faces[i];
        fprintf(stream, "%zu", i + 1);
        for (size_t corner = 0; corner < 4; corner++)
            if (corner != face.corner)
                fprintf(stream, "\t%u",
                        output->job->scene.mesh.elements[4 * (size_t)face.element + corner] + 1);
        fprintf(stream, "\t%u\n", face.element + 1);
    }
    return LF_OK;
}
