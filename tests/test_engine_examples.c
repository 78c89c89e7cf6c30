/* Every placement of the example kernels gives the answer of a plain loop. */
#include "place/variant.h"
#include "test_engine_support.h"

#include <math.h>

enum { MOST_ARRAYS = 8, GROUP = 32, USUAL_LENGTH = 7, WINDOW_SLOTS = 4 };

typedef struct example {
    const char *path;
    /* A letter for each parameter: an array with an entry for each item (i), one that is scanned
     * (s), one that is scanned and may not be empty (S), any other array (a), or a value (v). */
    const char *uses;
    void (*prepare)(lf_argument *a); /* Turns random numbers into a good input. */
    void (*loop)(lf_argument *a, size_t item);
} example;

static void faults_loop(lf_argument *a, size_t item)
{
    const float *p = DATA(float, 1) + 4 * item, *q = a[0].data;
    int height = 0;
    for (size_t j = 0; j < a[0].length; j++, q += 4)
        height += fmaf(p[0], q[0], fmaf(p[1], q[1], fmaf(p[2], q[2], q[3]))) > 0 ? 1 : -1;
    DATA(int, 2)[item] = height;
}

static void branchless_loop(lf_argument *a, size_t item)
{
    const float *p = DATA(float, 1) + 4 * item, *q = a[0].data;
    int height = 0;
    for (size_t j = 0; j < a[0].length; j++, q += 4)
        height += signbit(fmaf(p[0], q[0], fmaf(p[1], q[1], fmaf(p[2], q[2], q[3])))) ? -1 : 1;
    DATA(int, 2)[item] = height;
}

static void lookup_prepare(lf_argument *a)
{
    for (size_t i = 0; a[0].length && i < 2 * a[1].length; i++)
        DATA(uint32_t, 1)[i] = i == 1 ? a[0].length - 1 : DATA(uint32_t, 1)[i] % a[0].length;
}

static void lookup_loop(lf_argument *a, size_t item)
{
    const uint32_t *at = DATA(uint32_t, 1) + 2 * item;
    DATA(float, 2)[item] = DATA(float, 0)[at[0]] + DATA(float, 0)[at[1]];
}

/* The table holds two copies, if it is long enough. */
static void apart_prepare(lf_argument *a)
{
    uint32_t entries = *DATA(uint32_t, 3) = a[0].length > 1 ? a[0].length / 2 : 1;
    for (size_t i = 0; i < 2 * a[1].length; i++)
        DATA(uint32_t, 1)[i] %= entries;
}

static void apart_loop(lf_argument *a, size_t item)
{
    const uint32_t *at = DATA(uint32_t, 1) + 2 * item, entries = *DATA(uint32_t, 3);
    size_t copy = ((uint32_t)(item / 256) * 2654435761u >> 16) % (a[0].length / entries);
    const float *table = DATA(float, 0) + copy * entries;
    DATA(float, 2)[item] = table[at[0]] + table[at[1]];
}

static void bursts_prepare(lf_argument *a)
{
    *DATA(uint32_t, 1) = 6;
}

static void bursts_loop(lf_argument *a, size_t item)
{
    uint32_t state = (uint32_t)item * 2654435761u + 1, burst = *DATA(uint32_t, 1);
    size_t cell = 0;
    for (int step = 0; step < 256; step++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        if ((state >> 8) % (2 * burst)) continue;
        for (uint32_t k = 0; k < burst; k++)
            DATA(float, 0)[(cell + k / 4) % a[0].length]++;
        cell += state >> 24;
    }
}

/* Onto the start of the first row of pixels, with the last sphere in front. */
static void spheres_prepare(lf_argument *a)
{
    float *s = a[0].data;
    for (size_t j = 0; j < a[0].length; j++, s += 4) {
        s[0] /= 8;
        s[1] /= 64;
        if (j + 1 == a[0].length) memcpy(s, (float[]){0, 0, -2, 0.125f}, 4 * sizeof *s);
    }
}

static void spheres_loop(lf_argument *a, size_t item)
{
    size_t row = item / 960;
    float x = (float)(item % 960) * (1.0f / 960), y = (float)row * (1.0f / 720), nearest = INFINITY;
    const float *s = a[0].data;
    DATA(int, 1)[item] = -1;
    for (int j = 0; j < (int)a[0].length; j++, s += 4) {
        float dx = x - s[0], dy = y - s[1];
        float inside = fmaf(-dx, dx, fmaf(-dy, dy, 0.01f * s[3] * s[3]));
        if (inside <= 0 || s[2] - sqrtf(inside) >= nearest) continue;
        nearest = s[2] - sqrtf(inside);
        DATA(int, 1)[item] = j;
    }
}

static void histogram_prepare(lf_argument *a)
{
    for (size_t i = 0; i < a[0].length; i++)
        DATA(uint32_t, 0)[i] %= USUAL_LENGTH;
}

static void histogram_loop(lf_argument *a, size_t item)
{
    DATA(float, 2)[DATA(uint32_t, 0)[item]] += DATA(float, 1)[item];
    DATA(uint64_t, 3)[DATA(uint32_t, 0)[item]]++;
}

typedef struct entry {
    float local[3];
    uint8_t half;
    int16_t weights[3];
} entry;

static void every_word_prepare(lf_argument *a)
{
    *DATA(int, 6) = 5;
    memcpy(a[7].data, (float[]){4, 1.5f}, 2 * sizeof(float));
}

static void every_word_loop(lf_argument *a, size_t item)
{
    if (item % 7 == 3) return;
    const entry *e = a[0].data;
    const int8_t *bytes = a[1].data;
    const float *wide = DATA(float, 2) + item % a[2].length * 8, *pair = a[7].data;
    float *p = DATA(float, 3) + 3 * item;
    int total = (int)bytes[item % a[1].length * 4 + 1];
    for (size_t j = 0; j < a[0].length; j++) {
        if (e[j].half % 5 == 0) continue;
        if (total % 97 == *DATA(int, 6)) break;
        const float *q = e[j].local;
        if (fmaf(p[0], q[0], fmaf(p[1], q[1], p[2] * q[2])) > pair[1]) return;
        total += (j % 2 ? -1 : 1) * e[j].weights[item % 3] + e[0].half;
    }
    uint32_t sum = (uint32_t)abs(total) + 2;
    for (uint32_t k = 0; k < a[1].length; k++) {
        uint32_t w = (uint32_t)(int)bytes[4 * k + 3], least = k < 3 ? k : 3;
        sum += w > least ? w : least;
    }
    memcpy(p, (float[]){p[1], sqrtf(fabsf(wide[7])) / pair[0], fminf(wide[0], p[0])}, 12);
    DATA(uint64_t, 4)[item] = (uint64_t)sum << 33;
    DATA(int, 5)[abs(total) % a[5].length] -= 3;
}

/* One program: a kernel with a placement. */
typedef struct trial {
    const example *example;
    call call;
    const lf_parameter *parameters;
    size_t count, batch;
    const char *ways[MOST_ARRAYS];
    char pins[400];
    bool unchecked;
} trial;

/* Floats are multiples of 1/64, so that their sums are exact in any order. */
static void *random_array(const lf_type *type, size_t length, uint64_t *seed)
{
    char *data = scratch(length, type->size);
    for (char *at = data; at < data + length * type->size; at += type->size) {
        for (const lf_field *f = type->fields; f < type->fields + type->field_count; f++) {
            uint64_t bits = draw(seed);
            float real = (float)(bits % 129) / 64 - 1;
            memcpy(at + f->offset, f->scalar == LF_FLOAT32 ? (void *)&real : &bits,
                   lf_scalar_size(f->scalar));
        }
    }
    return data;
}

/* Gives array `varied` that length, and gives the number of items. */
static size_t set_lengths(trial *t, size_t varied, size_t length, size_t items)
{
    const char *uses = t->example->uses;
    if (uses[varied] == 'i' || (!length && uses[varied] != 's')) items = length;
    for (size_t i = 0; i < t->count; i++)
        t->call.arguments[i].length = i == varied      ? length
                                      : uses[i] == 'i' ? items
                                      : uses[i] == 'v' ? 1
                                                       : USUAL_LENGTH;
    return items;
}

static lf_kernel_params fill_arrays(trial *t, size_t items)
{
    uint64_t seed = items;
    for (size_t i = 0; i < t->count; i++) {
        lf_argument *a = &t->call.arguments[i];
        a->name = t->parameters[i].name;
        a->data = random_array(&t->parameters[i].type, a->length, &seed);
    }
    if (t->example->prepare) t->example->prepare(t->call.arguments);
    lf_kernel_params params = pinned(items, t->pins);
    params.unchecked = t->unchecked;
    return params;
}

static void check_answer(trial *t, size_t varied, size_t length, size_t items)
{
    lf_kernel_params params = fill_arrays(t, set_lengths(t, varied, length, items));
    lf_argument expected[MOST_ARRAYS] = {}, *got = t->call.arguments;
    size_t count = t->count;
    for (size_t i = 0; i < count; i++) {
        expected[i] = got[i];
        expected[i].data = scratch_copy(got[i].data, got[i].length * t->parameters[i].type.size);
    }
    for (size_t item = 0; item < params.items; item++)
        t->example->loop(expected, item);
    run_call(&t->call, params);
    for (size_t i = 0; i < count; i++)
        CHECK(!memcmp(got[i].data, expected[i].data, got[i].length * t->parameters[i].type.size),
              "%s is wrong with %s, %zu items and %zu entries of %s", got[i].name, t->pins,
              (size_t)params.items, length, got[varied].name);
}

static bool is_one_of(const char *way, const char *ways)
{
    return way && strstr(ways, way);
}

static bool fits(const trial *t)
{
    const device_limits *limits = &t->call.device->limits;
    size_t pool = RESERVED_GROUP_BYTES, constant = 0;
    for (size_t i = 0; i < t->count; i++) {
        const lf_parameter *p = &t->parameters[i];
        size_t size = p->type.size, length = t->call.arguments[i].length;
        if (p->role == LF_TALLY) size = p->type.fields->scalar == LF_FLOAT32 ? 8 : 4;
        size_t bytes = (length * size + 15) / 16 * 16, texel = texel_bytes(size);
        if (is_one_of(t->ways[i], "shared async")) pool += bytes;
        if (is_one_of(t->ways[i], "tiled")) pool += GROUP * size;
        if (is_one_of(t->ways[i], "window:4")) pool += WINDOW_SLOTS * (size + 4);
        if (is_one_of(t->ways[i], "constant")) constant += bytes;
        if (is_one_of(t->ways[i], "texture") && length * size / texel > limits->texels)
            return false;
    }
    return pool <= limits->group_bytes && constant <= limits->constant_bytes;
}

static void check_capacity(trial *t, size_t table)
{
    size_t length = 1;
    for (; set_lengths(t, table, length, t->batch + 1), fits(t); length++) {
    }
    check_answer(t, table, length - 1, t->batch + 1);
    lf_kernel_params params = fill_arrays(t, set_lengths(t, table, length, t->batch + 1));
    check_call_fails(&t->call, params, LF_ERR_INPUT, "pins: ");
}

static void check_lengths(trial *t)
{
    const char *uses = t->example->uses;
    const size_t counts[] = {0, 1, t->batch - 1, t->batch, 2 * t->batch + 1};
    for (size_t i = 0; i < LENGTH(counts); i++)
        if (strchr(uses, 'i'))
            check_answer(t, strcspn(uses, "i"), counts[i], counts[i]);
        else
            check_answer(t, 0, USUAL_LENGTH, counts[i]);
    for (size_t i = 0; i < t->count; i++) {
        if (t->parameters[i].role != LF_TABLE) continue;
        for (size_t length = 0; uses[i] != 'i' && length < 2; length++)
            check_answer(t, i, length, t->batch + 1);
        for (size_t length = GROUP; is_one_of(t->ways[i], "tiled") && length < GROUP + 2; length++)
            check_answer(t, i, length, t->batch + 1);
        if (is_one_of(t->ways[i], "constant texture shared async")) check_capacity(t, i);
    }
}

static const char *way_for(const trial *t, size_t i, size_t turn)
{
    static const char *const tables[] = {"tiled", "constant", "shared",  "texture",
                                         "async", "global",   "readonly"};
    static const char *const tallies[] = {"window:4", "copies:3", "shared", "merge",
                                          "exchange", "atomic",   "warp"};
    static const char *const on_cpu[] = {"private", "merge", "atomic"};
    const lf_device *device = t->call.device;
    lf_role role = t->parameters[i].role;
    if (device->kind == DEVICE_CPU)
        return role == LF_TALLY ? on_cpu[turn % LENGTH(on_cpu)] : nullptr;
    turn %= LENGTH(tables);
    if (role == LF_TALLY) return tallies[turn < 6 || device->limits.warps ? turn : 0];
    if (role != LF_TABLE) return nullptr;
    bool scanned = strchr("sS", t->example->uses[i]);
    bool fetched = device->limits.texels &&
                   !(device->limits.missing_texels & texel_bytes(t->parameters[i].type.size));
    return (turn == 0 && !scanned) || (turn == 3 && !fetched) ? "readonly" : tables[turn];
}

/* Each round moves every array on to its next placement. */
static void choose_pins(trial *t, size_t round)
{
    size_t items = round % 2 ? 1 : on_native_cpu() ? 16 : 3;
    if (on_native_cpu() && !strpbrk(t->example->uses, "sS")) items = 1;
    t->batch = on_native_cpu() ? 16 : GROUP * items;
    t->unchecked = round % 3 == 0;
    snprintf(t->pins, sizeof t->pins, "items=%zu,group=%d,grid=%s", items, GROUP,
             round % 4 < 2 ? "resident" : "full");
    for (size_t i = 0; i < t->count; i++)
        if ((t->ways[i] = way_for(t, i, round + i)))
            APPEND_TEXT(t->pins, ",%s=%s", t->parameters[i].name, t->ways[i]);
}

/* On a slow device, each placement is tried on only one array of a kernel. */
static void check_example(example e)
{
    trial t = {&e, .call = {open_cramped_device(), .kernel = kernel_from(read_source(e.path))}};
    t.parameters = lf_kernel_parameters(t.call.kernel, &t.count);
    size_t tables = 0;
    for (size_t i = 0; i < t.count; i++)
        tables += t.parameters[i].role == LF_TABLE;
    size_t step = is_slow_device() && tables ? tables : 1;
    for (size_t round = 0; round < (on_native_cpu() ? 2 : 7); round += step) {
        choose_pins(&t, round);
        check_lengths(&t);
    }
}

TEST(faults)
{
    check_example((example){"examples/kernels/faults.c", "sii", nullptr, faults_loop});
}

TEST(faults_branchless)
{
    check_example(
        (example){"examples/kernels/faults_branchless.c", "sii", nullptr, branchless_loop});
}

TEST(bursts)
{
    check_example((example){"examples/kernels/bursts.c", "av", bursts_prepare, bursts_loop});
}

TEST(lookup_apart)
{
    check_example((example){"examples/kernels/lookup_apart.c", "aiiv", apart_prepare, apart_loop});
}

TEST(lookup)
{
    check_example((example){"examples/kernels/lookup.c", "aii", lookup_prepare, lookup_loop});
}

TEST(spheres)
{
    check_example((example){"examples/kernels/spheres.c", "si", spheres_prepare, spheres_loop});
}

TEST(histogram)
{
    check_example(
        (example){"examples/kernels/histogram.c", "iiaa", histogram_prepare, histogram_loop});
}

TEST(every_word)
{
    check_example(
        (example){"tests/kernel/every_word.c", "sSaiiavv", every_word_prepare, every_word_loop});
}

TEST(every_word_of_the_library)
{
    float half = 0.5f;
    int wrong = -1;
    call c = {test_device(),
              kernel_from(read_source("tests/kernel/library.c")),
              {{"h", &half, 1, false}, {"out", &wrong, 1, false}}};
    run_call(&c, pinned(1, nullptr));
    assert_int_equal(wrong, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(faults),
        CASE(faults_branchless),
        CASE(bursts),
        CASE(lookup_apart),
        CASE(lookup),
        CASE(spheres),
        CASE(histogram),
        CASE(every_word),
        CASE(every_word_of_the_library),
    };
    return RUN_ON_DEVICE(tests);
}
