/* MMC's text files. A header of two numbers, the second being the count, leads the rows. The number
 * that starts each row is ignored, as it is in MMC. */
#include "formats/mesh_read.h"

#include <stdlib.h>

/* Stays on the header's row, for messages about it. */
static size_t read_header(scanner *s, int64_t most, int64_t *first)
{
    scan_skip_titles(s);
    int64_t lead = scan_whole(s, "a header such as \"1 100\", with a first value", 0, INT32_MAX);
    if (first) *first = lead;
    size_t count = (size_t)scan_whole(s, "the header's number of rows", 1, most);
    if (scan_row_has_more(s))
        scan_fail(s, LF_ERR_INPUT, "the first row must be a header of two values: 1 and a count");
    return count;
}

void mesh_read_dat_nodes(scanner *s, mesh_draft *draft)
{
    size_t count = read_header(s, LF_MAX_ELEMENTS, nullptr);
    draft->nodes = scan_allocate(s, count, 4, sizeof *draft->nodes, "nodes");
    draft->node_count = count;
    draft->first_node = 1;
    scan_end_row(s);
    for (size_t node = 0; node < count && !s->status; node++) {
        scan_number(s, "another node's number");
        scan_point(s, draft->nodes[node]);
        scan_end_row(s);
    }
    scan_end_file(s, count, "nodes");
}

void mesh_read_dat_elements(scanner *s, mesh_draft *draft)
{
    int64_t nodes;
    size_t count = read_header(s, LF_MAX_ELEMENTS, &nodes);
    mesh_draft_read_elements(s, draft, count, nodes < 4 ? 4 : nodes, 1);
}

/* Rows past the count are passed over: a label that needs one of them is refused later. */
lf_status mesh_file_read_media(const char *path, lf_medium **media, size_t *count, lf_error *err)
{
    *media = nullptr;
    *count = 0;
    scanner s = scan_open(path, err);
    size_t rows = read_header(&s, LF_MAX_MEDIA - 1, nullptr);
    scan_end_row(&s);
    lf_medium *read = calloc(rows + 1, sizeof *read);
    if (!read) {
        scan_fail(&s, LF_ERR_MEMORY, "no memory for %zu media", rows);
        return scan_close(&s);
    }
    read[0] = (lf_medium){.g = 1, .n = 1};
    for (size_t i = 1; i <= rows && !s.status; i++) {
        scan_number(&s, "another medium's number");
        read[i].mua = (float)scan_number(&s, "a number for mua");
        read[i].mus = (float)scan_number(&s, "a number for mus");
        read[i].g = (float)scan_number(&s, "a number for g");
        read[i].n = (float)scan_number(&s, "a number for n");
        scan_end_row(&s);
    }
    if (s.status) {
        free(read);
    } else {
        *media = read;
        *count = rows + 1;
    }
    return scan_close(&s);
}
