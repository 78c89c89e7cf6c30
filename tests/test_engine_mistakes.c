/* What a user is told about a faulty kernel or call. */
#include "place/options.h"
#include "test_engine_support.h"

enum { LENGTH_OF_ALL = 100, MOST_TEXT = 1 << 20 };

#define HEAD "KERNEL(k, TABLE(int, from), OUT(int, to), TALLY(int, sums), VALUE(int, far))\n"

static call call_of(lf_device *device, const char *text)
{
    int *numbers = scratch(3 * LENGTH_OF_ALL + 1, sizeof *numbers);
    return (call){device,
                  kernel_from(text),
                  {{"from", numbers, LENGTH_OF_ALL, false},
                   {"to", numbers + LENGTH_OF_ALL, LENGTH_OF_ALL, false},
                   {"sums", numbers + 2 * LENGTH_OF_ALL, LENGTH_OF_ALL, false},
                   {"far", numbers + 3 * LENGTH_OF_ALL, 1, false}}};
}

TEST(mistakes_in_the_text_are_refused_by_line)
{
    static const char *const cases[][2] = {
        {"int main() {}", "there is no KERNEL"},
        {"KERNEL(k, TABLE(int, a),\n float b) {}", ":2: kernel k: argument 2 is not like"},
        {"KERNEL(k, OUT(int, a), OUT(int, a)) {}", "two arguments named a"},
        {"KERNEL(k,\nTABLE(vec, a)) {}", ":2: \"vec\" is not a number"},
        {"KERNEL(k, TALLY(float2, a)) {}", "tally a must be int"},
        {"KERNEL(k, VALUE(bool, a)) {}", "make a an int"},
        {"KERNEL(k, VALUE(double16, a), VALUE(long16, b), VALUE(long16, c), VALUE(long16, d),\n"
         "VALUE(char, e)) {}",
         ":2: with e the VALUEs have 513 bytes"},
        {"struct s { int *p; };\nKERNEL(k, TABLE(struct s, a)) {}", ":1: \"*\": a struct"},
        {"#ifdef WIDE\n#define real double\n#else\n#define real float\n#endif\n"
         "KERNEL(k, OUT(real, a)) {}",
         ":6: real has more than one definition"},
        {"#if 0\ntypedef int n;\n#else\ntypedef long n;\n#endif\nKERNEL(k, OUT(n, a)) {}",
         "n has more than one definition"},
        {"typedef int n __attribute__((aligned(16)));\nKERNEL(k, OUT(n, a)) {}", "expected ;"},
        {"#pragma pack(1)\n" HEAD "{}", ":1: a kernel's structs cannot be packed"},
        {"#define int long\n" HEAD "{}", "a macro cannot be named int"},
        {"#include \"other.h\"\n" HEAD "{}", ":1: a kernel is one file"},
        {HEAD "{\nif (far) {\n}", ":2: this { is never closed"},
        {HEAD "{\nSET(to, 0, (1 + 2);\n}", ":4: this } does not match the ( on line 3"},
        {HEAD "{}\n}", ":3: this } closes nothing"},
        {HEAD "{}\n" HEAD "{}", ":3: a file may hold only one KERNEL"},
        {HEAD "{\r\nSET(from, 0, 1); }", ":3: SET needs an OUT or an INOUT, but from is"},
        {HEAD "{ AT(form, 0); }", "the kernel has no argument \"form\""},
        {HEAD "{ return 0; }", "a kernel returns nothing"},
        {"int f(int a) {\nreturn a ? f(a - 1) : 0; }" HEAD "{}", ":2: f calls itself,"},
        {"int g(int a); int f(int a) { return g(a); }\nint g(int a) { return f(a); }" HEAD "{}",
         ":2: f calls itself through another function"},
        {HEAD "{ static int count; }", "ADD to a TALLY instead"},
        {HEAD "{ __syncthreads(); }", "leave out __syncthreads"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        lf_kernel *kernel;
        lf_error err = {"no error"};
        CHECK(lf_kernel_create(cases[i][0], "my_file.c", &kernel, &err) == LF_ERR_INPUT &&
                  !strncmp(err.message, "my_file.c:", 10) && strstr(err.message, cases[i][1]),
              "expected \"%s\" but got \"%s\"", cases[i][1], err.message);
        assert_null(kernel);
    }
}

/* Gives the message, which must have an error on that line of the user's file, and no other file.
 */
static const char *refusal_of(const char *text, int line)
{
    call c = call_of(test_device(), text);
    lf_error *err = scratch(1, sizeof *err);
    char as_c[32], as_cuda[32];
    snprintf(as_c, sizeof as_c, "my_file.c:%d:", line);
    snprintf(as_cuda, sizeof as_cuda, "my_file.c(%d)", line);
    assert_int_equal(try_call(&c, pinned(1, nullptr), nullptr, err), LF_ERR_INPUT);
    CHECK((strstr(err->message, as_c) || strstr(err->message, as_cuda)) &&
              !strstr(err->message, ".h:"),
          "%s", err->message);
    return err->message;
}

TEST(a_compilers_error_has_the_users_line_and_names)
{
    const char *said = refusal_of("/* A\n comment. */\n" HEAD "{\n"
                                  "    EACH (j, from)\n"
                                  "        SET(to, ITEM, no_such_name);\n}",
                                  6);
    CHECK(strstr(said, "no_such_name") && !strstr(said, "no_such_name_"), "%s", said);
    said = refusal_of(HEAD "{\nSET(to, 0, make_float2(1, 2)); }", 3);
    CHECK(strstr(said, "float2") && !strstr(said, "plain_") && !strstr(said, "hint"), "%s", said);
    refusal_of(HEAD "{\n\nSET(to, 0, AT(from, 0.5f)); }", 4);
}

TEST(common_mistakes_get_a_hint)
{
    static const char *const cases[][2] = {
        {HEAD "{ to[ITEM] = 1; }", "my_file.c:2: hint: reach to with AT, SET or ADD"},
        {HEAD "{ int i = threadIdx.x; }", "my_file.c:2: hint: in place of threadIdx, use ITEM"},
        {"\nint f(void) { return AT(from, 0); }\n" HEAD "{}", "my_file.c:2: hint: a helper"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const char *said = refusal_of(cases[i][0], 2);
        CHECK(strstr(said, cases[i][1]), "%s", said);
    }
}

/* PoCL makes macros of the library's names. */
TEST(names_from_the_library_may_be_the_users_own)
{
    float log[] = {2, 4}, max = 3, exp[2];
    call c = {test_device(),
              kernel_from("typedef struct { float a; } float3;\n"
                          "#define abs(x) (-(x))\n"
                          "float fmin(float x) { return 2 * x; }\n"
                          "KERNEL(float3, TABLE(float3, log), OUT(float, exp), VALUE(float, max))\n"
                          "{ SET(exp, ITEM, abs(fmin(max(AT(log, ITEM).a, max)))); }"),
              {{"log", log, 2, false}, {"exp", exp, 2, false}, {"max", &max, 1, false}}};
    run_call(&c, pinned(2, nullptr));
    assert_true(exp[0] == -6 && exp[1] == -8);
}

/* With `far` at 1 to 5, item 70 goes wrong. The last two would search for ever. */
static const char strays[] = "FUNCTION int search(CONTEXT)\n"
                             "{ long i = 0; while (!AT(from, i)) i++; return 0; }\n" HEAD "{\n"
                             "    int wrong = ITEM == 70 ? far : 0, sum = 0;\n"
                             "    if (wrong == 1) sum = AT(from, -1);\n"
                             "    EACH (j, from) sum += AT(from, AT(from, j));\n"
                             "    SET(to, wrong == 2 ? 100 : ITEM, sum);\n"
                             "    ADD(sums, wrong == 3 ? 1L << 32 : 0, 1);\n"
                             "    for (long i = 0; wrong == 4 && !AT(from, i); i++) {}\n"
                             "    if (wrong == 5) search(ctx);\n}";

TEST(an_index_out_of_range_is_reported_with_its_array_and_item)
{
    static const char *const reports[] = {"-1 of from", "100 of to", "4294967296 of sums",
                                          "100 of from", "100 of from"};
    const char *pins[] = {on_native_cpu() ? "items=16" : "from=tiled,group=32,items=1",
                          "items=1,sums=atomic"};
    call c = call_of(test_device(), strays);
    for (size_t p = 0; p < (test_device()->kind == DEVICE_CUDA ? 2 : 1); p++) {
        for (int far = 1; far <= (int)LENGTH(reports); far++) {
            char words[100];
            snprintf(words, sizeof words, "kernel k: item 70 uses index %s, which has 100 entries",
                     reports[far - 1]);
            *(int *)c.arguments[3].data = far;
            check_call_fails(&c, pinned(LENGTH_OF_ALL, pins[p]), LF_ERR_INPUT, words);
        }
        *(int *)c.arguments[3].data = 0;
        run_call(&c, pinned(LENGTH_OF_ALL, pins[p]));
    }
}

TEST(an_illegal_pin_is_refused_with_the_reason)
{
    static const char *const cases[][3] = {
        /* The pin, the reason on a GPU, and on the CPU if that differs. */
        {"form=shared", "neither an argument of kernel k"},
        {"from", "is not like NAME=PLACEMENT"},
        {"from=local", "from takes global, readonly"},
        {"to=shared", "only for a TABLE or a TALLY"},
        {"sums=window:3", "POWER_OF_TWO"},
        {"items=0", "a small whole number"},
        {"items=1000", "at most 64 items", "no EACH is at the top level"},
        {"from=tiled", "from=tiled: no EACH is at the top level", "one kind of memory"},
        {"sums=narrow", "narrow words are for long and float", "the CPU has private"},
        {"sums=shared+window", "needs no window", "the CPU has private"},
        {"sums=private+copies:2+warp", "only the CPU", "the CPU has private"},
        {"group=48,items=2", "a multiple of 32", "no EACH"},
    };
    call c = call_of(test_device(), HEAD "{}");
    for (size_t i = 0; i < LENGTH(cases); i++)
        check_call_fails(&c, pinned(1, cases[i][0]), LF_ERR_INPUT,
                         cases[i][1 + (on_native_cpu() && cases[i][2])]);
}

static void check_argument_fails(size_t i, lf_argument argument, const char *words)
{
    call c = call_of(test_device(), HEAD "{}");
    if (!argument.data && argument.length > 1) /* It starts at the table's last entry. */
        argument.data = (int *)c.arguments[0].data + LENGTH_OF_ALL - 1;
    c.arguments[i] = argument;
    check_call_fails(&c, pinned(1, nullptr), LF_ERR_INPUT, words);
}

TEST(a_bad_call_is_refused_by_name)
{
    int spare[2];
    check_argument_fails(1, (lf_argument){"too", spare, 1, false}, "no argument \"too\"");
    check_argument_fails(1, (lf_argument){"from", spare, 1, false}, "from is given twice");
    check_argument_fails(1, (lf_argument){"to", nullptr, 1, false}, "to: data is NULL");
    check_argument_fails(1, (lf_argument){"to", nullptr, 2, false}, "from and to overlap");
    check_argument_fails(3, (lf_argument){"far", spare, 2, false}, "far: a VALUE is one entry");

    call c = call_of(test_device(), HEAD "{}");
    lf_kernel_params params = pinned(1, nullptr);
    lf_error err;
    assert_int_equal(lf_kernel_run(c.device, c.kernel, c.arguments, 3, &params, nullptr, &err),
                     LF_ERR_INPUT);
    assert_string_equal(err.message, "kernel k needs far");
    params.tuning.mode = 9;
    check_call_fails(&c, params, LF_ERR_INPUT, "tuning.mode");
    check_call_fails(&c, (lf_kernel_params){}, LF_ERR_INPUT, "LF_KERNEL_DEFAULTS");
}

TEST(the_cpu_names_a_missing_compiler_or_function)
{
    if (!on_native_cpu()) skip();
    call c = call_of(test_device(), "int helper(int);\n" HEAD "{ SET(to, 0, helper(1)); }");
    check_call_fails(&c, pinned(1, nullptr), LF_ERR_INPUT, "undefined reference to `helper'");
    skip_if_emulated(); /* There posix_spawn succeeds even if the program is missing. */
    setenv("LIGHTFAST_CC", "no-such-compiler", 1);
    check_call_fails(&c, pinned(1, nullptr), LF_ERR_DEVICE, "needs a C compiler");
    unsetenv("LIGHTFAST_CC");
}

/* Takes a text as far as a program. Gives whether it got there. */
static bool generates(const char *text)
{
    lf_kernel *kernel;
    if (lf_kernel_create(text, nullptr, &kernel, nullptr)) return false;
    lf_kernel_free(kernel);
    launch l;
    launch_begin(&l, test_device(), &(kernel_source){text, .foreign = true}, nullptr);
    l.checked = true;
    placement plain = placement_plain(&l);
    variant v = variant_of(&l, &plain);
    char *program = l.status ? nullptr : variant_program(&l, &v, &opencl_frame);
    launch_end(&l);
    bool made = program;
    free(program);
    return made;
}

/* The sanitizers see any read past the last token. */
TEST(a_text_may_end_or_lose_a_letter_anywhere)
{
    if (!on_native_cpu()) skip();
    const char *whole = read_source("tests/kernel/odd_locals.c");
    size_t size = strlen(whole) + 1, accepted = 0;
    char *text = scratch(size, 1);
    for (size_t cut = 0; cut + 1 < size; cut++) {
        snprintf(text, size, "%.*s", (int)cut, whole);
        CHECK(generates(text) == (cut == size - 2), "a text of %zu letters", cut);
        snprintf(text, size, "%.*s%s", (int)cut, whole, whole + cut + 1);
        accepted += generates(text);
    }
    assert_in_range(accepted, 1, size - 100);
}

/* Each repeats its middle up to the size limit. A parser that looked back over the text for each
 * token would take hours, so the test runner's own limit is all the clock that this needs. */
TEST(the_longest_texts_are_read_in_one_pass)
{
    static const char *const cases[][3] = {
        {"", "const ", ";" HEAD "{}"},
        {HEAD "{", "n a; ", "EACH (j, from) {} }"},
        {HEAD "{", "if (1) ", "; }"},
        {"", "typedef struct { ", HEAD "{}"},
        {"", "#define A\n",
         "typedef int n; struct a { n a, b, c, d, e, f, g, h; };"
         "struct b { struct a a, b, c, d, e, f, g, h; };"
         "struct c { struct b a, b, c, d, e, f, g, h; };"
         "struct d { struct c a, b, c, d, e, f, g, h; };"
         "KERNEL(k, OUT(struct d, a), OUT(struct d, b), OUT(struct d, c)) {}"},
    };
    if (!on_native_cpu() || SANITIZED) skip();
    char *text = scratch(MOST_TEXT + 2, 1);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char *end = stpcpy(text, cases[i][0]);
        while (end + 400 < text + MOST_TEXT)
            end = stpcpy(end, cases[i][1]);
        stpcpy(end, cases[i][2]);
        assert_int_equal(generates(text), !strchr(cases[i][1], '{'));
    }
    memset(text + strlen(text), ' ', MOST_TEXT + 1 - strlen(text));
    assert_false(generates(text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(mistakes_in_the_text_are_refused_by_line),
        CASE(a_compilers_error_has_the_users_line_and_names),
        CASE(common_mistakes_get_a_hint),
        CASE(names_from_the_library_may_be_the_users_own),
        CASE(an_index_out_of_range_is_reported_with_its_array_and_item),
        CASE(an_illegal_pin_is_refused_with_the_reason),
        CASE(a_bad_call_is_refused_by_name),
        CASE(the_cpu_names_a_missing_compiler_or_function),
        CASE(a_text_may_end_or_lose_a_letter_anywhere),
        CASE(the_longest_texts_are_read_in_one_pass),
    };
    return RUN_ON_DEVICE(tests);
}
