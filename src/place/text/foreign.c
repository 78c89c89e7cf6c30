#include "place/text/foreign.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 200 }; /* A compiler's stack may overflow, and some run within this process. */

static const char c_words[] =
    "break case const continue default defined do else enum for goto if inline return signed "
    "sizeof static struct switch typedef union unsigned void volatile while";
static const char language_words[] = "KERNEL FUNCTION CONTEXT ctx ITEM AT LEN SET ADD ARG EACH "
                                     "x y z w s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 sa sb sc sd se sf";
static const char library_words[] =
    "true false min max abs isnan isinf isfinite INFINITY NAN FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX "
    "INT_MAX INT_MIN UINT_MAX M_PI";
/* Each also with an f at its end. */
static const char maths_words[] =
    "sqrt rsqrt cbrt fabs floor ceil trunc round rint fmin fmax fma fmod copysign hypot exp exp2 "
    "expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 sinh cosh tanh erf erfc";

static bool is_maker(const token *t)
{
    if (t->length <= 5 || strncmp(t->start, "make_", 5) != 0) return false;
    lf_scalar scalar;
    token type = {TOKEN_WORD, .start = t->start + 5, .length = t->length - 5};
    return type_vector_width(&type, &scalar);
}

static bool is_in_library(const token *t)
{
    token stem = *t;
    stem.length -= t->start[t->length - 1] == 'f';
    return type_is_built_in(t) || token_among(t, library_words) || token_among(t, maths_words) ||
           token_among(&stem, maths_words) || is_maker(t);
}

static bool is_called(const token *t)
{
    const char *after = t->start + t->length;
    return after[strspn(after, " \t\n")] == '(';
}

bool foreign_is_own(const signature *sig, const token *t)
{
    if (!sig->foreign || t->kind != TOKEN_WORD || !strncmp(t->start, "__", 2) ||
        token_among(t, c_words) || token_among(t, language_words))
        return false;
    if (!is_in_library(t) || definitions_find(&sig->defined, t, false)) return true;
    return signature_find(sig, t->start, (size_t)t->length) < sig->count && !is_called(t);
}

int foreign_real_arguments(const signature *sig, const token *t)
{
    if (!sig->foreign || t->kind != TOKEN_WORD || !is_called(t) || !token_among(t, maths_words) ||
        foreign_is_own(sig, t))
        return 0;
    return token_is(t, "fma") ? 3 : 1 + token_among(t, "fmin fmax fmod copysign hypot pow atan2");
}

static lf_status check_directive(const token *t, lf_error *err)
{
    token inner = *t;
    if (!token_next_within(t, &inner)) return LF_OK;
    if (token_is(&inner, "include")) {
        if (token_next_within(t, &inner) && token_is(&inner, "<") && token_next_within(t, &inner) &&
            token_among(&inner, "math tgmath stdint stdbool stddef stdlib float limits"))
            return LF_OK;
        return token_fail(t, err, "a kernel is one file, and cannot #include another");
    }
    bool is_pragma = token_is(&inner, "pragma");
    if (token_is(&inner, "define") && token_next_within(t, &inner) &&
        token_among(&inner, "signed unsigned char short int long"))
        return token_fail(t, err, "a macro cannot be named %.*s", SPELT(&inner));
    while (token_next_within(t, &inner)) {
        if (token_is(&inner, "##")) return token_fail(t, err, "a kernel's macros cannot use ##");
        if (is_pragma && token_is(&inner, "pack"))
            return token_fail(t, err, "a kernel's structs cannot be packed");
    }
    return LF_OK;
}

static lf_status check_use(const signature *sig, const token *t, lf_error *err)
{
    enum { TABLE = 1, OUT = 2, INOUT = 4, TALLY = 8, VALUE = 16 };
    static const struct {
        const char *word;
        unsigned kinds;
        const char *in_words;
    } uses[] = {
        {"AT", TABLE | INOUT, "a TABLE or an INOUT"},
        {"EACH", TABLE | INOUT, "a TABLE or an INOUT"},
        {"SET", OUT | INOUT, "an OUT or an INOUT"},
        {"ADD", TALLY, "a TALLY"},
        {"LEN", TABLE | OUT | INOUT | TALLY, "an array"},
        {"ARG", VALUE, "a VALUE"},
    };
    for (size_t u = 0; u < COUNT(uses); u++) {
        if (!token_is(t, uses[u].word) || !token_is(t + 1, "(")) continue;
        const token *name = t + 2;
        if (token_is(t, "EACH") && name->kind == TOKEN_WORD && token_is(name + 1, ",")) name += 2;
        size_t i = signature_find(sig, name->start, (size_t)name->length);
        if (i == sig->count)
            return token_fail(t, err, "%s: the kernel has no argument \"%.*s\"", uses[u].word,
                              SPELT(name));
        if (!(uses[u].kinds >> sig->arguments[i].kind & 1))
            return token_fail(t, err, "%s needs %s, but %.*s is declared %s", uses[u].word,
                              uses[u].in_words, SPELT(name),
                              argument_kind_names[sig->arguments[i].kind]);
    }
    return LF_OK;
}

/* Habits from C, CUDA and OpenCL that only some of the compilers would refuse. */
static lf_status check_habit(const signature *sig, const token *t, lf_error *err)
{
    bool in_body = t > sig->body && t < sig->end;
    if (in_body && token_is(t, "return") && !token_is(t + 1, ";"))
        return token_fail(t, err, "a kernel returns nothing: SET an OUT instead");
    if (in_body && token_is(t, "static") && !token_is(t + 1, "const"))
        return token_fail(t, err, "items share no variables: ADD to a TALLY instead");
    if (token_among(t, "__syncthreads __shared__ __local"))
        return token_fail(t, err, "leave out %.*s: Lightfast places and shares the arrays",
                          SPELT(t));
    return LF_OK;
}

/* A function's place in a walk through the calls. */
typedef struct visit {
    const token *next,
        *end; /* In its body. Both are nullptr before the visit, and `next` after it. */
    struct visit *caller;
} visit;

static visit *enter(visit *v, const definition *function, visit *caller)
{
    *v = (visit){function->start, token_skip(function->start), caller};
    return v;
}

static lf_status follow_calls(const definitions *all, visit *visits, visit *at, lf_error *err)
{
    while (at) {
        const token *t = at->next;
        if (t == at->end) {
            at->next = nullptr;
            at = at->caller;
            continue;
        }
        at->next++;
        const definition *called = token_is(t + 1, "(") ? definitions_find(all, t, false) : nullptr;
        if (!called || called->kind != DEFINED_FUNCTION) continue;
        visit *v = &visits[called - all->sorted];
        if (v->next)
            return token_fail(t, err, "%.*s calls itself%s, which a kernel cannot do: use a loop",
                              SPELT(t), v == at ? "" : " through another function");
        if (!v->end) at = enter(v, called, at);
    }
    return LF_OK;
}

/* OpenCL forbids it, and some of its compilers crash instead of saying so. */
static lf_status check_recursion(const definitions *all, lf_error *err)
{
    visit *visits = calloc(all->count + 1, sizeof *visits);
    lf_status status = visits ? LF_OK : FAIL(err, LF_ERR_MEMORY, "no memory to read the kernel");
    for (size_t i = 0; !status && i < all->count; i++)
        if (all->sorted[i].kind == DEFINED_FUNCTION && !visits[i].end)
            status = follow_calls(all, visits, enter(&visits[i], &all->sorted[i], nullptr), err);
    free(visits);
    return status;
}

lf_status foreign_check(const signature *sig, lf_error *err)
{
    lf_status status = check_recursion(&sig->defined, err);
    int depth = 0;
    for (const token *t = sig->tokens; !status && t->kind != TOKEN_END; t++) {
        depth += (t->partner > 0) - (t->partner < 0);
        if (depth > DEEPEST) return token_fail(t, err, "brackets nest deeper than %d", DEEPEST);
        status = t->kind == TOKEN_DIRECTIVE ? check_directive(t, err) : check_use(sig, t, err);
        if (!status) status = check_habit(sig, t, err);
    }
    for (const kernel_argument *a = sig->arguments; !status && a < sig->arguments + sig->count; a++)
        if (a->kind == ARGUMENT_VALUE && token_among(a->type, "bool size_t"))
            status =
                token_fail(a->type, err, "OpenCL cannot pass a %.*s: make %s an int or a ulong",
                           SPELT(a->type), a->name);
    return status;
}
