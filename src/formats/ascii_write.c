/* MMC's text: a line of index and value for each cell, counted from 1 in every gate. */
#include "formats/output.h"

#include "base/error.h"
#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

enum { PAGES = 64, PAGE_LINES = 16384, LINE_BYTES = 32 };

typedef struct text_pages {
    const lf_result *result;
    size_t cells, first_line;
    size_t sizes[PAGES];
    char text[PAGES][PAGE_LINES * LINE_BYTES];
} text_pages;

static void print_page(void *shared, size_t page)
{
    text_pages *pages = shared;
    size_t first = pages->first_line + page * PAGE_LINES;
    char *end = pages->text[page];
    for (size_t i = first; i < first + PAGE_LINES && i < pages->result->field_count; i++) {
        end += sprintf(end, "%zu", i % pages->cells + 1);
        float value = pages->result->field[i];
        /* Most of a large field is zero, and printing a float is slow. */
        end = value == 0 ? stpcpy(end, "\t0.000000e+00\n") : end + sprintf(end, "\t%e\n", value);
    }
    pages->sizes[page] = (size_t)(end - pages->text[page]);
}

lf_status ascii_write(FILE *stream, photon_output *output, lf_error *err)
{
    text_pages *pages = malloc(sizeof *pages);
    if (!pages) return FAIL(err, LF_ERR_MEMORY, "no memory to print the output");
    size_t lines = output->results->result->field_count;
    pages->result = output->results->result;
    pages->cells = lines / output->job->scene.gate_count;
    for (size_t first = 0; first < lines; first += (size_t)PAGES * PAGE_LINES) {
        pages->first_line = first;
        parallel_for(PAGES, output->threads, print_page, pages);
        for (size_t page = 0; page < PAGES; page++)
            fwrite(pages->text[page], 1, pages->sizes[page], stream);
    }
    free(pages);
    return LF_OK;
}
