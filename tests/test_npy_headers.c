/* Files that NumPy would not write. Those that it does are in test_cli_npy.py. */
#include "support/scratch.h"
#include "support/unit.h"

#include "formats/npy.h"

#include <string.h>

#define HEADER(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape "}"

enum { PREFIX = 10, DATA = 24 };

typedef struct file {
    char *bytes;
    size_t size;
} file;

static file file_with(const char *header)
{
    size_t length = strlen(header);
    file f = {scratch(PREFIX + length + DATA, 1), PREFIX + length + DATA};
    sprintf(f.bytes, "\x93NUMPY\1%c%c%c%s", 0, (int)(length & 255), (int)(length >> 8), header);
    return f;
}

static void expect_refusal(file f, const char *cause)
{
    npy_array array;
    lf_error err;
    CHECK(npy_parse("a.npy", f.bytes, f.size, &array, &err), "accepted, despite: %s", cause);
    CHECK(strstr(err.message, "a.npy: ") == err.message && strstr(err.message, cause),
          "\"%s\" lacks \"%s\"", err.message, cause);
}

TEST(malformed_headers_are_refused_with_their_cause)
{
    static const char *const cases[][2] = {
        {"", "expected {"},
        {"{'descr': '<f4', 'shape': (2,)}", "no 'fortran_order'"},
        {"{'descr': '<f4', 'descr': '<f4'}", "'descr' is unknown or repeated"},
        {"{'order': 'C'}", "'order' is unknown"},
        {"{'descr': '<f4", "expected a string"},
        {"{'descr': '<f4\\", "expected a string"},
        {"{'fortran_order': 0}", "True or False"},
        {HEADER("'<f4'", "(2,)") " x", "expected its end"},
        {HEADER("'<f4'", "(-2,)"), "expected a size"},
        {HEADER("'<f4'", "(2.0,)"), "expected )"},
        {HEADER("'<f4'", "2"), "expected ("},
        {HEADER("'<f4'", "(99999999999999999999,)"), "expected a size"},
        {HEADER("'<f4'", "(4294967296, 4294967296)"), "impossibly large"},
        {HEADER("'<f4'", "(4611686018427387904,)"), "impossibly large"},
        {HEADER("'<f4'", "(7,)"), "needs 28 bytes of data, and it has 24"},
        {HEADER("''", "(2,)"), "unknown dtype ''"},
        {HEADER("'<'", "(2,)"), "unknown dtype '<'"},
        {HEADER("'<f4x'", "(2,)"), "unknown dtype '<f4x'"},
        {HEADER("[('a', '<f4'), ('b', '|O')]", "(2,)"), "Python objects"},
        {HEADER("[('a',)]", "(2,)"), "expected a string"},
        {HEADER("[('a', '<f4', (4294967296, 4294967296))]", "(0,)"), "a smaller item"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        expect_refusal(file_with(cases[i][0]), cases[i][1]);
}

static file file_repeating(const char *start, const char *piece)
{
    enum { TIMES = 1000 };
    char *header = scratch(strlen(start) + TIMES * strlen(piece) + 1, 1);
    char *end = stpcpy(header, start);
    for (int i = 0; i < TIMES; i++)
        end = stpcpy(end, piece);
    return file_with(header);
}

TEST(depth_and_rank_are_bounded)
{
    expect_refusal(file_repeating("{'descr': ", "[('a', "), "less nesting");
    expect_refusal(file_repeating("{'descr': ", "("), "less nesting");
    expect_refusal(file_repeating("{'shape': (", "1, "), "at most 64 axes");
}

TEST(a_file_cut_anywhere_is_refused)
{
    file whole = file_with(HEADER("[('a', '<f4', (2,)), ('', '|V4')]", "(2,)"));
    for (size_t size = 1; size < whole.size; size++) {
        file part = {memcpy(scratch(size, 1), whole.bytes, size), size};
        expect_refusal(part, size < strlen("\x93NUMPY") ? "not an NPY file" : "truncated");
    }
    whole.bytes[6] = 4;
    expect_refusal(whole, "version 4.0");
}

TEST(other_writers_spellings_are_read)
{
    file f = file_with("{\"shape\":(1L,2L,),u'fortran_order':True,\n"
                       "'descr':[(('title','a'),'=u2',(2,),),(\"b\",('>f4',(2,)))]}");
    npy_array array;
    lf_error err;
    CHECK(!npy_parse("a.npy", f.bytes, f.size, &array, &err), "%s", err.message);
    assert_int_equal(array.count, 2);
    assert_int_equal(array.item_size, 12);
    assert_int_equal(array.field_count, 4);
    assert_string_equal(array.fields[1].path, ".a[1]");
    assert_string_equal(array.fields[3].path, ".b[1]");
    assert_int_equal(array.fields[3].offset, 8);
    assert_true(array.fortran_order && array.fields[3].big_endian && !array.fields[1].big_endian);
    npy_close(&array);
}

TEST(data_is_copied_only_if_it_is_misaligned)
{
    for (int length = 70; length <= 71; length++) {
        char header[80];
        sprintf(header, "%-*s", length, HEADER("'<f4'", "(6,)"));
        file f = file_with(header);
        char *data = memcpy(f.bytes + PREFIX + length, (float[]){1, 2, 3, 4, 5, 6}, DATA);
        npy_array array;
        assert_int_equal(npy_parse("a.npy", f.bytes, f.size, &array, nullptr), LF_OK);
        assert_int_equal(npy_convert(&array, LF_FLOAT32, 1, nullptr), LF_OK);
        assert_int_equal(array.data == data, length == 70);
        assert_memory_equal(array.data, data, DATA);
        npy_close(&array);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(malformed_headers_are_refused_with_their_cause),
        cmocka_unit_test(depth_and_rank_are_bounded),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(other_writers_spellings_are_read),
        cmocka_unit_test(data_is_copied_only_if_it_is_misaligned),
    };
    return cmocka_run_group_tests(tests, nullptr, scratch_clear);
}
