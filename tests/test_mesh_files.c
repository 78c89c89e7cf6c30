/* The mesh readers. Every sample is the same pair of elements, spelt another way. */
#include "formats/mesh_file.h"
#include "support/unit.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char dat_nodes[] = "1 5\n1 0 0 0\n2 2.5 0 0\n3 0 2 0\n4 0 0 2\n5 0 0 -1\n";
static const char dat_elements[] = "1 2\n1 1 2 3 4 3\n2 3 5 1 2 7\n";
static const char tetgen_nodes[] = "5 3 0 0\n1 0 0 0\n2 2.5 0 0\n3 0 2 0\n4 0 0 2\n5 0 0 -1\n";

#define GMSH2 "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
#define GMSH2_NODES "$Nodes\n5\n50 0 0 -1\n10 0 0 0\n20 2.5 0 0\n30 0 2 0\n40 0 0 2\n$EndNodes\n"
#define GMSH4 "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n"
#define GMSH4_NODES                                                                     \
    "$Nodes\n2 5 1 5\n1 1 1 2\n1\n2\n0 0 0 0.0\n2.5 0 0 1.0\n3 1 0 3\n3\n4\n5\n0 2 0\n" \
    "0 0 2\n0 0 -1\n$EndNodes\n"
#define GMSH4_ELEMENTS \
    "$Elements\n3 3 1 3\n2 1 2 1\n1 1 2 3\n3 9 4 1\n2 1 2 3 4\n3 8 4 1\n3 3 5 1 2\n$EndElements\n"

static mesh_file file;
static lf_error err;

static void put_bytes(const char *path, const char *bytes, size_t size)
{
    FILE *stream = fopen(path, "wb");
    CHECK(stream, "cannot write %s", path);
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
    assert_int_equal(fclose(stream), 0);
}

/* Writes the files, reads them into `file` and removes them. `b` may be nullptr. */
static lf_status read_texts(const char *a, const char *a_text, const char *b, const char *b_text)
{
    put_bytes(a, a_text, strlen(a_text));
    if (b) put_bytes(b, b_text, strlen(b_text));
    lf_status status =
        mesh_file_knows(a) ? mesh_file_read(a, &file, &err) : mesh_file_read_dat(a, b, &file, &err);
    remove(a);
    if (b) remove(b);
    return status;
}

static lf_status read_dat(const char *nodes, const char *elements)
{
    return read_texts("n.dat", nodes, "e.dat", elements);
}

static lf_status read_tetgen(const char *nodes, const char *elements)
{
    return read_texts("m.node", nodes, "m.ele", elements);
}

static lf_status read_gmsh(const char *text)
{
    return read_texts("m.msh", text, nullptr, nullptr);
}

static void check_pair(lf_status status, uint32_t first_label, uint32_t second_label)
{
    static const double nodes[] = {0, 0, 0, 2.5, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0, -1};
    static const uint32_t elements[] = {0, 1, 2, 3, 2, 4, 0, 1};
    CHECK(status == LF_OK, "%s", err.message);
    assert_int_equal(file.mesh.node_count, 5);
    assert_int_equal(file.mesh.element_count, 2);
    assert_memory_equal(file.mesh.nodes, nodes, sizeof nodes);
    assert_memory_equal(file.mesh.elements, elements, sizeof elements);
    assert_int_equal(file.mesh.labels[0], first_label);
    assert_int_equal(file.mesh.labels[1], second_label);
    mesh_file_free(&file);
}

static void check_refused(lf_status status, lf_status expected, const char *part)
{
    CHECK(status == expected && strstr(err.message, part), "%d, %s", status, err.message);
    assert_null(file.mesh.nodes);
    assert_null(file.paths[0]);
}

TEST(dat_files_as_people_save_them)
{
    static const char *const elements[] = {
        dat_elements,
        "\357\273\2771 2\r\n1 1 2 3 4 3\r\n2 3 5 1 2 7",
        "1 2\r1 1 2 3 4 3\r2 3 5 1 2 7\r",
        "My mesh\n\n1,2,,,,\n1,1,2,3,4,3\n,,,,,\n2,3,5,1,2,7\n\n",
        "% saved\n4\t2\n0\t1e0\t2.0\t3\t+4\t3.000000e+00 # first\n0;3;5;1;2;\"7\"\n",
        "10 2\n1 1 2 3 4 5 5 5 5 5 5 3\n2 3 5 1 2 4 4 4 4 4 4 7\n",
    };
    for (size_t i = 0; i < LENGTH(elements); i++)
        check_pair(read_dat(dat_nodes, elements[i]), 3, 7);
    check_pair(read_dat(dat_nodes, "1 2\n1 1 2 3 4 -1\n2 3 5 1 2 0\n"), 0, 0);
}

TEST(bad_dat_files_give_line_and_cause)
{
    static const char *const cases[][3] = {
        {"", dat_elements, "n.dat:1: expected a header"},
        {"1 0 0 0\n", dat_elements, "n.dat:1: expected the header's number of rows"},
        {"1 100000000\n1 0 0 0\n", dat_elements, "n.dat:1: the header gives 100000000 nodes, but"},
        {"1 1\n1 0,5 0 0\n", dat_elements, "n.dat:2: the row has too many values (commas"},
        {"1 1\r\n\r\n1 0 nan 0\r\n", dat_elements, "n.dat:3: expected a number for y, but found"},
        {"1 1\n1 0 0 2mm\n", dat_elements, "found \"2mm\""},
        {"\xff\xfe", dat_elements, "UTF-16"},
        {dat_nodes, "1 1\n1 0 1 2 3 1\n",
         "e.dat:2: expected a node number from 1 to 5, but found 0"},
        {dat_nodes, "1 1\n1 1.5 2 3 4 1\n", "found 1.5"},
        {dat_nodes, "1 1\n1 1 2 3 4    \n", "e.dat:2: expected a label, but the row ends"},
        {dat_nodes, "1 1\n1 1 2 3 4 -3\n", "e.dat:2: a label must be a whole number"},
        {dat_nodes, "1 1\n1 1 2 3 4 1\n2 3 5 1 2 1\n", "e.dat:3: the header gives 1 elements, but"},
        {dat_nodes, "1 2\n1 1 2 3 4 1.000000000000\n",
         "another element's number, but the file ends"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        check_refused(read_dat(cases[i][0], cases[i][1]), LF_ERR_INPUT, cases[i][2]);
}

TEST(media_follow_an_outside_of_air)
{
    static const char text[] = "1 2\n1 2e-2 7 0.89 1.37\n2 0.004 0 -0.5 1\n";
    static const lf_medium expected[] = {
        {0, 0, 1, 1}, {0.02F, 7, 0.89F, 1.37F}, {0.004F, 0, -0.5F, 1}};
    lf_medium *media;
    size_t count;
    put_bytes("p.dat", text, sizeof text - 1);
    assert_int_equal(mesh_file_read_media("p.dat", &media, &count, &err), LF_OK);
    assert_int_equal(count, 3);
    assert_memory_equal(media, expected, sizeof expected);
    free(media);
    put_bytes("p.dat", text, sizeof text - 4);
    check_refused(mesh_file_read_media("p.dat", &media, &count, &err), LF_ERR_INPUT,
                  "p.dat:3: expected a number for n");
    assert_null(media);
    remove("p.dat");
}

TEST(tetgen_counts_from_0_or_1)
{
    check_pair(read_tetgen(tetgen_nodes, "2 4 1\n1 1 2 3 4 3\n2 3 5 1 2 7\n# by tetgen\n"), 3, 7);
    check_pair(read_tetgen("# nodes\n5 3 1 1\n0 0 0 0 .5 1\n1 2.5 0 0 .5 1\n2 0 2 0 .5 1\n"
                           "3 0 0 2 .5 0\n4 0 0 -1 .5 0\n",
                           "2 4 2\n0 0 1 2 3 0.25 3\n1 2 4 0 1 0.25 0\n"),
               3, 0);
    check_pair(read_tetgen(tetgen_nodes, "2\n1 1 2 3 4\n2 3 5 1 2\n"), 1, 1);
    check_pair(read_tetgen(tetgen_nodes, "2 4 1\n1 1 2 3 4 0\n2 3 5 1 2 0\n"), 1, 1);

    check_refused(read_tetgen("1 2 0 0\n1 0 0\n", ""), LF_ERR_INPUT, "m.node:1: the nodes have 2");
    check_refused(read_tetgen("2 3 0 0\n1 0 0 0\n3 0 0 1\n", ""), LF_ERR_INPUT,
                  "m.node:3: expected node 2");
    check_refused(read_tetgen(tetgen_nodes, "1 3 0\n1 1 2 3\n"), LF_ERR_INPUT,
                  "m.ele:1: a tetrahedron has 4 or 10 nodes, not 3");
}

TEST(tetgen_finds_the_other_half_in_any_case)
{
    lf_status status = read_texts("M.Ele", "2\n1 1 2 3 4\n2 3 5 1 2\n", "M.NODE", tetgen_nodes);
    assert_string_equal(file.paths[0], "M.NODE");
    assert_string_equal(file.paths[1], "M.Ele");
    check_pair(status, 1, 1);
    check_refused(read_texts("m.node", tetgen_nodes, nullptr, nullptr), LF_ERR_IO, "m.ele");
    check_refused(mesh_file_read("m.vtk", &file, &err), LF_ERR_INPUT, "must end in");
}

TEST(gmsh_2_as_text)
{
    check_pair(read_gmsh(GMSH2 "$PhysicalNames\n1\n3 7 \"50% fat\"\n$EndPhysicalNames\n" GMSH2_NODES
                               "$Elements\n4\n1 15 2 99999 1 10\n2 2 2 5 1 10 20 30\n"
                               "3 4 2 3 1 10 20 30 40\n"
                               "4 11 3 7 2 1 30 50 10 20 40 40 40 40 40 40\n$EndElements\n"),
               3, 7);
    check_pair(read_gmsh(GMSH2 GMSH2_NODES "$Elements\r\n2\r\n1 4 0 10 20 30 40\r\n"
                                           "2 4 2 0 6 30 50 10 20\r\n$EndElements"),
               1, 1);
}

TEST(gmsh_4_as_text)
{
    check_pair(read_gmsh(GMSH4 "$Entities\n1 0 0 2\n1 0 0 0 0\n9 0 0 0 1 1 1 1 3 2 1 -2\n"
                               "8 0 0 0 1 1 1 1 -7 0\n$EndEntities\n" GMSH4_NODES GMSH4_ELEMENTS),
               3, 7);
    check_pair(read_gmsh(GMSH4 "$PartitionedEntities\n2\n1\n5 1\n0 0 0 2\n"
                               "8 3 1 1 1 0 0 0 1 1 1 1 7 0\n9 3 1 1 2 0 0 0 1 1 1 0 0\n"
                               "$EndPartitionedEntities\n" GMSH4_NODES GMSH4_ELEMENTS),
               0, 7);
    check_pair(read_gmsh(GMSH4 GMSH4_NODES GMSH4_ELEMENTS), 1, 1);
}

/* Copies `text`, but writes each value after ~i as an int, ~z as a size and ~d as a double. */
static size_t encode(const char *text, char *bytes)
{
    size_t size = 0;
    while (*text) {
        if (*text != '~') {
            bytes[size++] = *text++;
            continue;
        }
        char type = text[1], *end;
        text += 2;
        do {
            union {
                int32_t i;
                uint64_t z;
                double d;
            } value = {.d = strtod(text, &end)};
            if (type == 'i') value.i = (int32_t)value.d;
            if (type == 'z') value.z = (uint64_t)value.d;
            memcpy(bytes + size, &value, sizeof value);
            size += type == 'i' ? sizeof value.i : sizeof value;
            text = end;
        } while (*text == ' ');
    }
    return size;
}

/* The first tag of 2.2 is 10, whose first byte looks like an empty row. */
TEST(gmsh_in_binary_whole_and_cut_short)
{
    static const char *const texts[] = {
        "$MeshFormat\n2.2 1 8\n~i1\n$EndMeshFormat\n$Nodes\n5\n~i10~d0 0 0~i11~d2.5 0 0~i12~d0 2 0"
        "~i13~d0 0 2~i14~d0 0 -1\n$EndNodes\n$Elements\n3\n~i2 1 1 1 5 10 11 12"
        "~i4 2 2 2 3 1 10 11 12 13 3 7 1 12 14 10 11\n$EndElements",

        "$MeshFormat\n4.1 1 8\n~i1\n$EndMeshFormat\n$Entities\n~z0 0 0 2"
        "~i1~d0 0 0 1 1 1~z1~i3~z0~i2~d0 0 0 1 1 1~z1~i7~z1~i4\n$EndEntities\n"
        "$Nodes\n~z1 5 1 5e9~i3 1 0~z5 1 2 3 4 5e9~d0 0 0 2.5 0 0 0 2 0 0 0 2 0 0 -1\n$EndNodes\n"
        "$Elements\n~z2 2 1 2~i3 1 4~z1 1 1 2 3 4~i3 2 4~z1 2 3 5e9 1 2\n$EndElements",
    };
    for (size_t i = 0; i < LENGTH(texts); i++) {
        char bytes[1024];
        size_t size = encode(texts[i], bytes);
        put_bytes("m.msh", bytes, size);
        check_pair(mesh_file_read("m.msh", &file, &err), 3, 7);
        while (size--) {
            assert_int_equal(truncate("m.msh", (off_t)size), 0);
            CHECK(mesh_file_read("m.msh", &file, &err) != LF_OK, "read %zu bytes", size);
        }
    }
    remove("m.msh");
}

TEST(bad_gmsh_files_give_line_and_cause)
{
    static const char *const cases[][2] = {
        {"(0 \"a Fluent mesh\")\n", "there is no $MeshFormat"},
        {GMSH2 "$Nodes\n1000000\n1 0 0 0\n$EndNodes\n", "the file is too short"},
        {GMSH2 "$Nodes\n2\n1 0 0 0\n1 0 0 1\n$EndNodes\n", "$Nodes has node 1 twice"},
        {GMSH2 "$Nodes\n1\n1 0 0 0\n2 0 0 1\n$EndNodes\n", "m.msh:7: expected $EndNodes"},
        {GMSH2 GMSH2_NODES "$Elements\n1\n1 4 0 10 20 30 41\n", "m.msh:14: node 41 is not in"},
        {GMSH2 GMSH2_NODES "$Elements\n1\n1 2 0 10 20 30\n$EndElements\n", "has no tetrahedra"},
        {GMSH4 GMSH4_ELEMENTS, "there is no $Nodes before $Elements"},
        {GMSH4 "$Nodes\n1 1 1 1\n3 1 0 2\n1\n2\n", "m.msh:6: the blocks hold more"},
        {GMSH4
         "$Entities\n0 0 0 1\n9 0 0 0 1 1 1 2 3 4 0\n$EndEntities\n" GMSH4_NODES GMSH4_ELEMENTS,
         "volume 9 is in 2 physical groups"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        check_refused(read_gmsh(cases[i][0]), LF_ERR_INPUT, cases[i][1]);
    check_refused(read_gmsh("$MeshFormat\n4 0 8\n"), LF_ERR_UNSUPPORTED,
                  "m.msh:2: Gmsh format 4.0");
    check_refused(read_gmsh(GMSH2 GMSH2_NODES "$Elements\n1\n1 7 0 10 20 30 40 50\n"),
                  LF_ERR_UNSUPPORTED, "m.msh:14: pyramids of 5 nodes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dat_files_as_people_save_them),
        cmocka_unit_test(bad_dat_files_give_line_and_cause),
        cmocka_unit_test(media_follow_an_outside_of_air),
        cmocka_unit_test(tetgen_counts_from_0_or_1),
        cmocka_unit_test(tetgen_finds_the_other_half_in_any_case),
        cmocka_unit_test(gmsh_2_as_text),
        cmocka_unit_test(gmsh_4_as_text),
        cmocka_unit_test(gmsh_in_binary_whole_and_cut_short),
        cmocka_unit_test(bad_gmsh_files_give_line_and_cause),
    };
    char folder[] = "mesh-files-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder)) return 1;
    int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    return chdir("..") || rmdir(folder) || failures;
}
