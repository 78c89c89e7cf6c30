/* Reading a kernel's KERNEL(...) line. */
#include "place/text/signature.h"
#include "support/unit.h"

#include <stdio.h>
#include <string.h>

static void check_refused(const char *text, const char *words)
{
    signature sig;
    lf_error err = {"no error"};
    lf_status status = signature_read(text, false, &sig, &err);
    signature_free(&sig);
    CHECK(status == LF_ERR_INPUT && strstr(err.message, words),
          "expected \"%s\" but got \"%s\" for %s", words, err.message, text);
}

TEST(every_kind_of_argument_is_read)
{
    const char *text =
        "/* Not this KERNEL(one) */\nFUNCTION int f(void);\n"
        "KERNEL( k2 ,TABLE(float4,a), OUT( unsigned int , b ),\n\tINOUT(int, c), "
        "TALLY(exact, d), /* ) */ VALUE(world, e), TOTALS(exact, f), SCRATCH(uint, g), "
        "RECORDS(uint, h), CONSTANT(int, i), DIAL(int, j) )\n{}";
    signature sig;
    assert_int_equal(signature_read(text, false, &sig, nullptr), LF_OK);
    assert_string_equal(sig.name, "k2");
    assert_int_equal(sig.count, ARGUMENT_KINDS);
    for (size_t i = 0; i < sig.count; i++) {
        assert_int_equal(sig.arguments[i].kind, ARGUMENT_TABLE + i);
        assert_string_equal(sig.arguments[i].name, ((char[]){(char)('a' + i), 0}));
    }
    assert_true(token_is(sig.arguments[0].type, "float4"));
    assert_ptr_equal(sig.head->start, strstr(text, "FUNCTION"));
    assert_ptr_equal(sig.start->start, strstr(text, "KERNEL( k2"));
    assert_string_equal(sig.body->start, "{}");
    assert_false(sig.stepped);
    signature_free(&sig);

    assert_int_equal(
        signature_read("\n#define STATE_FIELDS(F)\nKERNEL(k) {}", false, &sig, nullptr), LF_OK);
    assert_true(sig.stepped && sig.count == 0 && sig.head == sig.start);
    signature_free(&sig);
}

TEST(a_missing_or_nameless_kernel_is_refused)
{
    static const char *const texts[] = {"", "// KERNEL(k) {}", "\nKERNEL()", "\nKERNEL("};
    for (size_t i = 0; i < LENGTH(texts); i++)
        check_refused(texts[i], "there is no KERNEL");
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
        ", OUT(int *, b))",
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
        length += snprintf(text + length, sizeof text - length, ", VALUE(int, v%d)){}", i) - 3;
    signature sig;
    assert_int_equal(signature_read(text, false, &sig, nullptr), LF_OK);
    signature_free(&sig);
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
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
