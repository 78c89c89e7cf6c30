/* A body that is cut at its loops does what it does whole, and one that cannot be is left whole. */
#include "test_engine_support.h"

enum { ITEMS = 32 * 3 * 2 + 5, ENTRIES = 75, TEXT_SIZE = 1 << 14 };

static const char *kernel_with(const char *before, const char *body)
{
    char *text = scratch(TEXT_SIZE, 1);
    snprintf(text, TEXT_SIZE,
             "%s\nKERNEL(k, TABLE(uint, t), TABLE(uint2, u), INOUT(uint, out), TALLY(uint, seen), "
             "VALUE(uint, v))\n{ %s }",
             before, body);
    return text;
}

typedef struct outcome {
    uint32_t out[ITEMS], seen[8];
} outcome;

static call call_into(outcome *result, lf_device *device, const char *text)
{
    static const uint32_t value = 11;
    uint32_t *t = scratch(2 * (size_t)ENTRIES, sizeof *t);
    uint64_t seed = 1;
    for (size_t i = 0; i < 2 * (size_t)ENTRIES; i++)
        t[i] = draw(&seed);
    *result = (outcome){};
    for (size_t i = 0; i < ITEMS; i++)
        result->out[i] = draw(&seed);
    return (call){device,
                  kernel_from(text),
                  {{"t", t, ENTRIES, false},
                   {"u", t, ENTRIES / 2, false},
                   {"out", result->out, ITEMS, false},
                   {"seen", result->seen, LENGTH(result->seen), false},
                   {"v", (void *)&value, 1, false}}};
}

/* The whole body on the CPU is the judge. It goes to the compiler as it was written. */
static void check_like_whole(const char *text, const char *pins)
{
    outcome whole, cut;
    call judge = call_into(&whole, open_device("cpu", 1), text);
    call tried = call_into(&cut, test_device(), text);
    run_call(&judge, pinned(ITEMS, "items=1"));
    run_call(&tried, pinned(ITEMS, pins));
    CHECK(!memcmp(&whole, &cut, sizeof cut), "%s changes the result of\n%s", pins, text);
}

static void check_cut(const char *text, bool tiles)
{
    check_like_whole(text, on_native_cpu() ? "items=16"
                           : tiles         ? "items=3,group=32,t=tiled"
                                           : "items=3,group=32");
}

TEST(odd_declarations_and_shadows_are_kept_apart)
{
    check_cut(read_source("tests/kernel/odd_locals.c"), true);
}

/* Writes a random body from these, where $ is a local, ? a condition and @ some statements. */
static const char *const simple[] = {
    "$ = $ * 31 + $;",
    "$ ^= $ >> 3;",
    "$ += v;",
    "ADD(seen, $ % 8, 1);",
    "if (?) { @ } else $ += 7;",
    "if (? && ?) return;",
    "{ uint a = b + 1; c ^= a; @ }",
    "for (uint n = 0; n < 3; n++) { if (?) continue; if (?) break; $ += n; }",
    "switch ($ % 3) { case 0: $++; break; case 1: $ *= 3; default: $--; }",
    "{ uint n = 0; do $ += 5; while (? && ++n < 3); }",
    /* Only inside a loop: */
    "$ += AT(t, j);",
    "$ ^= AT(u, j % LEN(u)).y + j;",
    "if (?) continue;",
    "if (? && ? && ?) break;",
};
static const char *const locals[] = {"a", "b", "c", "p.x", "p.y", "row[1]", "row[a % 2]"};
enum { ANYWHERE = 10 };

/* NOLINTNEXTLINE(misc-no-recursion): it stops at a depth of 3. */
static void write_random(FILE *out, const char *form, uint64_t *seed, bool in_loop, int depth)
{
    for (; *form; form++) {
        if (*form == '$') {
            fputs(locals[draw(seed) % LENGTH(locals)], out);
        } else if (*form == '?') {
            write_random(out, "$ % 5 == 1", seed, in_loop, depth);
        } else if (*form != '@') {
            fputc(*form, out);
        } else {
            for (uint32_t n = depth < 3 ? draw(seed) % 3 + 3 - depth : 0; n--;)
                write_random(out, simple[draw(seed) % (in_loop ? LENGTH(simple) : ANYWHERE)], seed,
                             in_loop, depth + 2);
        }
    }
}

static const char *random_kernel(uint64_t seed)
{
    char *body;
    size_t size;
    FILE *out = open_memstream(&body, &size);
    fputs("uint a = AT(out, ITEM), b = (uint)ITEM, c = a >> 9, row[2] = {a, 3};\n"
          "uint2 p = AT(u, ITEM % LEN(u));\n",
          out);
    for (int loop = 0; loop < 3; loop++) {
        write_random(out, "@\n", &seed, false, 1);
        fprintf(out, "EACH (j, %s) {", loop == 1 ? "u" : "t");
        write_random(out, "a = a * 5 + j; @ }\n", &seed, true, 0);
        fputs("SET(out, ITEM, a + b + c + p.x + p.y + row[0] + row[1]);\n", out);
    }
    fclose(out);
    scratch_adopt(body, free);
    return kernel_with("", body);
}

TEST(random_bodies_do_what_they_do_whole)
{
    const char *scale = getenv("LIGHTFAST_TEST_SCALE");
    long seeds = is_slow_device() ? 1 : 1 + (long)(3 * (scale ? strtod(scale, nullptr) : 1));
    for (long seed = 0; seed < seeds; seed++)
        check_cut(random_kernel((uint64_t)seed), seed % 2);
}

TEST(what_cannot_be_cut_is_refused_with_the_cause)
{
    static const char *const cases[][3] = {
        {"", "if (v) EACH (j, t) {}", "no EACH is at the top level"},
        {"", "for (int i = 0; i < 2; i++) EACH (j, t) {}", "no EACH is at the top level"},
        {"", "EACH (j, out) {}", "does not scan a TABLE"},
        {"", "EACH (j, t) j++;", "my_file.c:3: the loop changes its own j"},
        {"", "EACH (j, t) { j += 2; }", "changes its own j"},
        {"", "EACH (j, t) { uint j = 0; }", "changes its own j"},
        {"", "EACH (j, t) EACH (j, u) {}", "changes its own j"},
        {"", "EACH (j, t) skip((uint *)&j);", "changes its own j"},
        {"", "EACH (j, t) goto end; end:;", "has a goto"},
        {"#define QUIT return", "EACH (j, t) QUIT;", "a macro hides a return"},
        {"#define NEW(n) uint n = 0", "NEW(v); EACH (j, t) v++;", "NEW may hide a declaration"},
        {"", "\n#if 1\nEACH (j, t) {}\n#endif\n", "has a directive"},
        {"", "uint a, *p = &a; EACH (j, t) *p = j;", "the local p cannot be kept"},
        {"", "uint a[] = {1}; EACH (j, t) a[0]++;", "the local a cannot be kept"},
        {"", "uint a[999]; EACH (j, t) a[0]++;", "the local a cannot be kept"},
        {"union w { int i; };", "union w a; EACH (j, t) a.i++;", "the local a cannot be kept"},
        {"", "typedef int n; EACH (j, t) {}", "declaration cannot be kept"},
        {"enum { N };", "enum { N = 3 }; EACH (j, t) ADD(seen, N, 1);", "cannot be kept"},
        {"", "int f(int); EACH (j, t) {}", "declaration cannot be kept"},
        {"",
         "EACH (j, t); EACH (j, t); EACH (j, t); EACH (j, t); EACH (j, t); EACH (j, t); "
         "EACH (j, t); EACH (j, t); EACH (j, t);",
         "too many EACH loops"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        outcome unused;
        call c = call_into(&unused, test_device(), kernel_with(cases[i][0], cases[i][1]));
        check_call_fails(&c, pinned(ITEMS, on_native_cpu() ? "items=16" : "t=tiled"), LF_ERR_INPUT,
                         cases[i][2]);
    }
}

/* Only the compiler sees that the macro changes the index. */
TEST(a_cut_that_does_not_compile_gives_way_to_the_whole)
{
    if (!on_native_cpu()) skip();
    check_like_whole(
        kernel_with("#define SKIP(i) i++", "EACH (j, t) { ADD(seen, AT(t, j) % 8, 1); SKIP(j); }"),
        nullptr);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(odd_declarations_and_shadows_are_kept_apart),
        CASE(random_bodies_do_what_they_do_whole),
        CASE(what_cannot_be_cut_is_refused_with_the_cause),
        CASE(a_cut_that_does_not_compile_gives_way_to_the_whole),
    };
    return RUN_ON_DEVICE(tests);
}
