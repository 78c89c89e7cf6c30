/* Reading a kernel's KERNEL(...) line. */
#include "place/signature.h"
#include "support/unit.h"

#include <stdio.h>
#include <string.h>

static void check_refused(const char *text, const char *words)
{
    signature sig;
    lf_error err = {"no error"};
    CHECK(signature_read(text, &sig, &err) == LF_ERR_INPUT && strstr(err.message, words),
          "expected \"%s\" but got \"%s\" for %s", words, err.message, text);
}

TEST(every_kind_of_argument_is_read)
{
    const char *text = "/* Not this KERNEL(one) */\nFUNCTION int f(void);\n"
                       "KERNEL( k2 ,TABLE(float4,a), OUT( int , b ),\n\tTALLY(exact, c), "
                       "TOTALS(exact, d), SCRATCH(uint, e), RECORDS(uint, f), VALUE(world, g), "
                       "CONSTANT(int, h) )\n{}";
    signature sig;
    assert_int_equal(signature_read(text, &sig, NULL), LF_OK);
    assert_string_equal(sig.name, "k2");
    assert_int_equal(sig.count, 8);
    for (size_t i = 0; i < sig.count; i++) {
        assert_int_equal(sig.arguments[i].kind, ARGUMENT_TABLE + i);
        assert_string_equal(sig.arguments[i].name, ((char[]){(char)('a' + i), 0}));
    }
    assert_string_equal(sig.arguments[0].type, "float4");
    assert_ptr_equal(text + sig.first_function, strstr(text, "FUNCTION"));
    assert_ptr_equal(text + sig.start, strstr(text, "KERNEL( k2"));
    assert_string_equal(text + sig.end, "\n{}");
    assert_false(sig.stepped);

    assert_int_equal(signature_read("\n#define STATE_FIELDS(F)\nKERNEL(k)", &sig, NULL), LF_OK);
    assert_true(sig.stepped && sig.count == 0 && sig.first_function == sig.start);
}

TEST(a_missing_or_nameless_kernel_is_refused)
{
    static const char *const texts[] = {"", "\nint KERNEL(k)", "\nKERNEL()", "\nKERNEL("};
    for (size_t i = 0; i < LENGTH(texts); i++)
        check_refused(texts[i], "no line starts with KERNEL");
}

TEST(a_malformed_argument_is_refused_by_number)
{
    static const char *const endings[] = {
        "",
        ",)",
        " OUT(int, b))",
        ", ARRAY(int, b))",
        ", OUT(int))",
        ", OUT(int, b",
        ", OUT(unsigned int, b))",
        ", OUT(int, a_name_that_is_longer_than_the_room_there_is_for_it))",
    };
    for (size_t i = 0; i < LENGTH(endings); i++) {
        char text[200];
        snprintf(text, sizeof text, "\nKERNEL(k, TABLE(int, a)%s", endings[i]);
        check_refused(text, "kernel k: argument 2 ");
    }
}

TEST(one_argument_too_many_is_refused)
{
    char text[32 * SIGNATURE_MAX_ARGUMENTS] = "\nKERNEL(k";
    size_t length = strlen(text);
    for (int i = 0; i < SIGNATURE_MAX_ARGUMENTS; i++)
        length += snprintf(text + length, sizeof text - length, ", VALUE(int, v%d))", i) - 1;
    signature sig;
    assert_int_equal(signature_read(text, &sig, NULL), LF_OK);
    snprintf(text + length, sizeof text - length, ", VALUE(int, last))");
    check_refused(text, "has more than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_argument_is_read),
        cmocka_unit_test(a_missing_or_nameless_kernel_is_refused),
        cmocka_unit_test(a_malformed_argument_is_refused_by_number),
        cmocka_unit_test(one_argument_too_many_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
