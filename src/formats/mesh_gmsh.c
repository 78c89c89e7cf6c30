/* Gmsh's .msh, versions 2.2 and 4.1, as text or binary. The binary forms hold the same values in
 * the same order, except for the elements of 2.2: https://gmsh.info/doc/texinfo/gmsh.html */
#include "formats/mesh_gmsh_types.h"
#include "formats/mesh_read.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Both start with their tag, by which they are sorted and found. */
typedef struct tagged_node {
    int64_t tag;
    double point[3];
} tagged_node;

typedef struct volume {
    int64_t tag;
    int64_t group; /* Its first physical group, or 0. */
    size_t group_count;
} volume;

typedef struct gmsh {
    scanner *s;
    mesh_draft *draft;
    bool legacy; /* Version 2. */
    bool binary;
    size_t size_bytes; /* Of counts, and of the tags of nodes and elements. */
    tagged_node *nodes;
    volume *volumes;
    size_t volume_count;
} gmsh;

static int compare_tags(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static void read_bytes(scanner *s, void *value, size_t size, const char *what)
{
    if ((size_t)(s->end - s->at) < size) {
        scan_fail(s, LF_ERR_INPUT, "expected %s, but the file ends", what);
        return;
    }
    memcpy(value, s->at, size);
    s->at += size;
}

static int64_t read_int(gmsh *g, const char *what)
{
    if (!g->s->binary) return scan_whole(g->s, what, INT32_MIN, INT32_MAX);
    int32_t value = 0;
    read_bytes(g->s, &value, sizeof value, what);
    return value;
}

static size_t read_size(gmsh *g, const char *what)
{
    if (!g->s->binary) return (size_t)scan_whole(g->s, what, 0, SCAN_MAX_WHOLE);
    if (g->size_bytes == sizeof(uint32_t)) return (uint32_t)read_int(g, what);
    uint64_t value = 0;
    read_bytes(g->s, &value, sizeof value, what);
    return value;
}

static double read_real(gmsh *g, const char *what)
{
    if (!g->s->binary) return scan_number(g->s, what);
    double value = 0;
    read_bytes(g->s, &value, sizeof value, what);
    return value;
}

static void read_point(gmsh *g, double point[3])
{
    if (g->s->binary)
        read_bytes(g->s, point, 3 * sizeof *point, "a point");
    else
        scan_point(g->s, point);
}

static void skip_ints(gmsh *g, size_t count, const char *what)
{
    for (size_t i = 0; i < count && !g->s->status; i++)
        read_int(g, what);
}

static void end_row(gmsh *g)
{
    if (!g->s->binary) scan_end_row(g->s);
}

/* Ends the last row of text before a section's data. Binary data may look like empty rows. */
static void start_data(gmsh *g)
{
    scanner *s = g->s;
    if (!g->binary || scan_row_has_more(s) || s->status) {
        scan_end_row(s);
        return;
    }
    s->at += *s->at == '\r';
    s->at += *s->at == '\n';
    s->binary = true;
}

/* Passes `word` if the row starts with it. */
static bool take(scanner *s, const char *word)
{
    size_t length = strlen(word);
    if (strncmp(s->at, word, length) != 0 || !strchr(" \t\r\n", s->at[length])) return false;
    s->at += length;
    return true;
}

static void end_section(gmsh *g, const char *word)
{
    scanner *s = g->s;
    s->at += strspn(s->at, "\r\n");
    if (!take(s, word))
        scan_fail(s, LF_ERR_INPUT, "expected %s, as the section's counts are used up", word);
    s->binary = false;
    scan_end_row(s);
}

static void skip_section(scanner *s)
{
    const char *end = memmem(s->at, (size_t)(s->end - s->at), "$End", 4);
    if (!end) {
        scan_fail(s, LF_ERR_INPUT, "this section has no $End");
        return;
    }
    s->at = end;
    scan_skip_row(s);
}

static void read_format(gmsh *g)
{
    scanner *s = g->s;
    while (s->at < s->end && !take(s, "$MeshFormat"))
        scan_skip_row(s);
    if (s->at == s->end)
        scan_fail(s, LF_ERR_INPUT, "there is no $MeshFormat, so this is not Gmsh's 2.2 or 4.1");
    scan_end_row(s);
    double version = scan_number(s, "a version");
    g->legacy = version >= 2 && version < 3;
    if (!g->legacy && version != 4.1)
        scan_fail(s, LF_ERR_UNSUPPORTED, "Gmsh format %.1f is not supported; save as 4.1 or 2.2",
                  version);
    g->binary = scan_whole(s, "a file type", 0, 1);
    int64_t bytes = scan_whole(s, "a data size", 4, 8);
    if (g->binary && bytes != 8 && (g->legacy || bytes != 4))
        scan_fail(s, LF_ERR_UNSUPPORTED, "a data size of %" PRId64 " is not supported", bytes);
    g->size_bytes = g->legacy ? sizeof(uint32_t) : (size_t)bytes;
    start_data(g);
    if (g->binary && read_int(g, "a 1") != 1)
        scan_fail(s, LF_ERR_UNSUPPORTED, "the file has another byte order; save it as text");
    end_section(g, "$EndMeshFormat");
}

static volume read_entity(gmsh *g, int dimension, bool partitioned)
{
    volume entity = {.tag = read_int(g, "an entity's tag")};
    if (partitioned) {
        skip_ints(g, 2, "a parent");
        skip_ints(g, read_size(g, "a number of partitions"), "a partition");
    }
    for (int i = 0; i < (dimension ? 6 : 3); i++)
        read_real(g, "a coordinate");
    entity.group_count = read_size(g, "a number of physical tags");
    if (entity.group_count) {
        entity.group = llabs(read_int(g, "a physical tag")); /* The sign is an orientation. */
        skip_ints(g, entity.group_count - 1, "a physical tag");
    }
    if (dimension) skip_ints(g, read_size(g, "a number of bounds"), "a bounding entity");
    end_row(g);
    return entity;
}

/* The elements of a partitioned mesh lie in the partitions' volumes, which replace the others. */
static void read_entities(gmsh *g, bool partitioned)
{
    start_data(g);
    if (partitioned) {
        read_size(g, "a number of partitions");
        end_row(g);
        size_t ghosts = read_size(g, "a number of ghost entities");
        end_row(g);
        for (size_t i = 0; i < ghosts && !g->s->status; i++) {
            skip_ints(g, 2, "a ghost entity");
            end_row(g);
        }
    }
    size_t counts[4];
    for (int dimension = 0; dimension < 4; dimension++)
        counts[dimension] = read_size(g, "a number of entities");
    free(g->volumes);
    g->volumes = scan_allocate(g->s, counts[3], 9, sizeof *g->volumes, "volumes");
    g->volume_count = g->volumes ? counts[3] : 0;
    if (!g->volumes) return;
    end_row(g);
    for (int dimension = 0; dimension < 4; dimension++) {
        for (size_t i = 0; i < counts[dimension] && !g->s->status; i++) {
            volume entity = read_entity(g, dimension, partitioned);
            if (dimension == 3) g->volumes[i] = entity;
        }
    }
    qsort(g->volumes, g->volume_count, sizeof *g->volumes, compare_tags);
    end_section(g, partitioned ? "$EndPartitionedEntities" : "$EndEntities");
}

/* The header of $Nodes or $Elements. Returns the number of items. */
static size_t read_counts(gmsh *g, size_t *blocks)
{
    if (g->legacy) {
        scan_end_row(g->s);
        size_t count = read_size(g, "a count");
        start_data(g);
        return count;
    }
    start_data(g);
    *blocks = read_size(g, "a number of blocks");
    size_t count = read_size(g, "a count");
    read_size(g, "the lowest tag");
    read_size(g, "the highest tag");
    end_row(g);
    return count;
}

static size_t read_block_size(gmsh *g, size_t left)
{
    size_t count = read_size(g, "a block's size");
    if (count > left) scan_fail(g->s, LF_ERR_INPUT, "the blocks hold more than the header gives");
    return g->s->status ? 0 : count;
}

static size_t read_node_block(gmsh *g, tagged_node *nodes, size_t left)
{
    int64_t dimension = read_int(g, "a dimension");
    read_int(g, "an entity's tag");
    int64_t parameters = read_int(g, "0 or 1") ? dimension : 0;
    size_t count = read_block_size(g, left);
    end_row(g);
    for (size_t i = 0; i < count; i++) {
        nodes[i].tag = (int64_t)read_size(g, "a node's tag");
        if (!g->s->binary && !scan_row_has_more(g->s)) scan_end_row(g->s);
    }
    for (size_t i = 0; i < count; i++) {
        read_point(g, nodes[i].point);
        for (int64_t k = 0; k < parameters && !g->s->status; k++)
            read_real(g, "a parametric coordinate");
        end_row(g);
    }
    return count;
}

/* Nodes are numbered in the order of their tags, which keeps the numbers of a file with no gaps. */
static void number_nodes(gmsh *g, size_t count)
{
    qsort(g->nodes, count, sizeof *g->nodes, compare_tags);
    for (size_t i = 0; i < count; i++) {
        if (i && g->nodes[i].tag == g->nodes[i - 1].tag)
            scan_fail(g->s, LF_ERR_INPUT, "$Nodes has node %" PRId64 " twice", g->nodes[i].tag);
        memcpy(g->draft->nodes[i], g->nodes[i].point, sizeof g->nodes[i].point);
    }
    g->draft->node_count = count;
}

static void read_nodes(gmsh *g)
{
    scanner *s = g->s;
    size_t blocks = 0, count = read_counts(g, &blocks), done = 0;
    if (count > LF_MAX_ELEMENTS)
        scan_fail(s, LF_ERR_INPUT, "%zu nodes are past the limit of %u", count, LF_MAX_ELEMENTS);
    g->nodes = scan_allocate(s, count, 4, sizeof *g->nodes, "nodes");
    g->draft->nodes = scan_allocate(s, count, 4, sizeof *g->draft->nodes, "nodes");
    if (!g->nodes || !g->draft->nodes) return;
    for (; g->legacy && done < count && !s->status; done++) {
        g->nodes[done].tag = (int64_t)read_size(g, "a node's tag");
        read_point(g, g->nodes[done].point);
        end_row(g);
    }
    for (size_t block = 0; block < blocks && !s->status; block++)
        done += read_node_block(g, g->nodes + done, count - done);
    if (done < count) scan_fail(s, LF_ERR_INPUT, "the blocks hold %zu of %zu nodes", done, count);
    number_nodes(g, count);
    end_section(g, "$EndNodes");
}

static uint32_t find_node(gmsh *g, int64_t tag)
{
    size_t count = g->draft->node_count, guess = (size_t)tag - (size_t)g->nodes[0].tag;
    bool has_gaps = !count || (size_t)g->nodes[count - 1].tag - (size_t)g->nodes[0].tag >= count;
    if (!has_gaps && guess < count) return (uint32_t)guess;
    const tagged_node *node = bsearch(&tag, g->nodes, count, sizeof *node, compare_tags);
    if (node) return (uint32_t)(node - g->nodes);
    scan_fail(g->s, LF_ERR_INPUT, "node %" PRId64 " is not in $Nodes", tag);
    return 0;
}

static gmsh_type read_type(gmsh *g)
{
    int64_t number = read_int(g, "an element type");
    gmsh_type type = (uint64_t)number < COUNT(gmsh_types) ? gmsh_types[number] : (gmsh_type){};
    if (!type.nodes)
        scan_fail(g->s, LF_ERR_UNSUPPORTED,
                  "element type %" PRId64 " is not supported; use tetrahedra of 4 or 10 nodes",
                  number);
    else if (type.solid && number != GMSH_TETRAHEDRON && number != GMSH_TETRAHEDRON_10)
        scan_fail(g->s, LF_ERR_UNSUPPORTED,
                  "%s of %d nodes are not supported; use tetrahedra of 4 or 10 nodes", type.solid,
                  type.nodes);
    return type;
}

/* Reads an element's nodes to the end of its row, and keeps it if it is a tetrahedron. */
static void read_element_nodes(gmsh *g, gmsh_type type, uint32_t label)
{
    mesh_draft *draft = g->draft;
    for (int k = 0; k < type.nodes; k++) {
        int64_t tag = (int64_t)read_size(g, "a node's tag");
        if (type.solid && k < 4) draft->elements[draft->element_count][k] = find_node(g, tag);
    }
    if (type.solid) draft->labels[draft->element_count++] = label;
    end_row(g);
}

/* The first of an element's tags is its physical group. */
static uint32_t read_legacy_label(gmsh *g, gmsh_type type, size_t tags)
{
    if (!tags) return 0;
    int64_t group = read_int(g, "a physical tag");
    skip_ints(g, tags - 1, "a tag");
    return type.solid ? mesh_draft_label(g->s, (double)group) : 0;
}

/* These two return how many elements they read. A row of text counts as a block of one. */
static size_t read_legacy_block(gmsh *g, size_t left)
{
    if (!g->binary) read_size(g, "an element's tag");
    gmsh_type type = read_type(g);
    size_t count = g->binary ? read_block_size(g, left) : 1;
    size_t tags = read_size(g, "a number of tags");
    for (size_t i = 0; i < count && !g->s->status; i++) {
        if (g->binary) read_size(g, "an element's tag");
        read_element_nodes(g, type, read_legacy_label(g, type, tags));
    }
    return count;
}

static uint32_t volume_label(gmsh *g, int64_t tag)
{
    if (!g->volume_count) return 0;
    const volume *v = bsearch(&tag, g->volumes, g->volume_count, sizeof *v, compare_tags);
    if (!v)
        scan_fail(g->s, LF_ERR_INPUT, "volume %" PRId64 " is not in $Entities", tag);
    else if (v->group_count > 1)
        scan_fail(g->s, LF_ERR_INPUT,
                  "volume %" PRId64 " is in %zu physical groups, but can have only one medium", tag,
                  v->group_count);
    return v ? mesh_draft_label(g->s, (double)v->group) : 0;
}

static size_t read_element_block(gmsh *g, size_t left)
{
    read_int(g, "a dimension");
    int64_t entity = read_int(g, "an entity's tag");
    gmsh_type type = read_type(g);
    uint32_t label = type.solid ? volume_label(g, entity) : 0;
    size_t count = read_block_size(g, left);
    end_row(g);
    for (size_t i = 0; i < count && !g->s->status; i++) {
        read_size(g, "an element's tag");
        read_element_nodes(g, type, label);
    }
    return count;
}

static void read_elements(gmsh *g)
{
    scanner *s = g->s;
    if (!g->nodes) {
        scan_fail(s, LF_ERR_INPUT, "there is no $Nodes before $Elements");
        return;
    }
    size_t blocks = 0, count = read_counts(g, &blocks), done = 0;
    mesh_draft_reserve(s, g->draft, count, 2);
    while (g->legacy && done < count && !s->status)
        done += read_legacy_block(g, count - done);
    for (size_t block = 0; block < blocks && !s->status; block++)
        done += read_element_block(g, count - done);
    if (done < count)
        scan_fail(s, LF_ERR_INPUT, "the blocks hold %zu of %zu elements", done, count);
    end_section(g, "$EndElements");
}

static void read_section(gmsh *g)
{
    scanner *s = g->s;
    if (take(s, "$Nodes")) {
        if (g->nodes)
            scan_fail(s, LF_ERR_UNSUPPORTED, "a second $Nodes is not supported");
        else
            read_nodes(g);
    } else if (take(s, "$Elements")) {
        if (g->draft->elements)
            scan_fail(s, LF_ERR_UNSUPPORTED, "a second $Elements is not supported");
        else
            read_elements(g);
    } else if (!g->legacy && take(s, "$Entities")) {
        read_entities(g, false);
    } else if (!g->legacy && take(s, "$PartitionedEntities")) {
        read_entities(g, true);
    } else if (take(s, "$ParametricNodes")) {
        scan_fail(
            s, LF_ERR_UNSUPPORTED,
            "$ParametricNodes is not supported; save as 4.1, or with Mesh.SaveParametric = 0");
    } else if (*s->at == '$') {
        skip_section(s);
    } else {
        scan_skip_row(s);
    }
}

void mesh_read_gmsh(scanner *s, mesh_draft *draft)
{
    gmsh g = {.s = s, .draft = draft};
    read_format(&g);
    while (s->at < s->end)
        read_section(&g);
    if (!draft->element_count)
        scan_fail(s, LF_ERR_INPUT,
                  "the file has no tetrahedra; mesh it in 3D, and if it has physical groups, put "
                  "the volumes in them too");
    mesh_draft_default_labels(draft);
    free(g.nodes);
    free(g.volumes);
}
