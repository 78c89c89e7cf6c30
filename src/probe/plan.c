/* The probes are kernels in the users' language, so they cost what a user's kernel would. */
#include "probe/plan.h"

enum { READS = 64, ADDS = 16, WARP = 32, LARGEST_STRIDE = WARP + 1 };

/* All have one signature. Storing a result only if it equals a value that the compiler cannot know
 * keeps the reads alive, and adds no traffic. */
#define PROBE(data, body)                                                         \
    "KERNEL(probe, " data ", OUT(uint, sink), VALUE(uint, accesses),\n"           \
    "       VALUE(uint, distinct), VALUE(uint, stride), VALUE(uint, unlikely))\n" \
    "{\n    uint result = 0;\n" body "    if (result == unlikely) SET(sink, 0, result);\n}\n"

#define AT_RANDOM(statement)                                      \
    "    uint state = (uint)ITEM * 0x9e3779b1u;\n"                \
    "    state = (state ^ state >> 15) * 0x85ebca6bu;\n"          \
    "    state ^= state >> 13;\n"                                 \
    "    for (uint i = 0; i < accesses; i++) {\n"                 \
    "        state = state * 747796405u + 2891336453u;\n"         \
    "        uint at = (uint)((ulong)state * LEN(data) >> 32);\n" \
    "        " statement "\n    }\n"

static const char random_reads[] = PROBE("TABLE(uint, data)", AT_RANDOM("result += AT(data, at);"));

static const char scan[] =
    PROBE("TABLE(uint4, data)", "    EACH (j, data) {\n"
                                "        uint4 q = AT(data, j);\n"
                                "        result += (q.x ^ (uint)ITEM) + q.y + q.z + q.w;\n"
                                "    }\n");

/* Each word of the table holds its own index, so a thread stays at its address. */
static const char warp_reads[] =
    PROBE("TABLE(uint, data)", "    result = (uint)ITEM % 32 % distinct * stride;\n"
                               "    for (uint i = 0; i < accesses; i++)\n"
                               "        result = AT(data, result);\n");

/* The amount varies, or a compiler could count a warp's adds instead of making them. */
#define ADDING(type) \
    PROBE("TALLY(" type ", data)", AT_RANDOM("ADD(data, at, 1 + (state >> 9 & 1));"))

static probe_setting words_in(uint64_t bytes)
{
    return (probe_setting){.length = bytes / 4, .accesses = READS};
}

static probe_setting vectors_in(uint64_t bytes)
{
    return (probe_setting){.length = bytes / 16, .accesses = (unsigned)(bytes / 16)};
}

static probe_setting warp_setting(uint64_t distinct, uint64_t stride)
{
    return (probe_setting){WARP * LARGEST_STRIDE, 4 * READS, (unsigned)distinct, (unsigned)stride};
}

static probe_setting side_by_side(uint64_t distinct)
{
    return warp_setting(distinct, 1);
}

/* Each in a cache line and a bank of its own. */
static probe_setting far_apart(uint64_t distinct)
{
    return warp_setting(distinct, LARGEST_STRIDE);
}

static probe_setting strided(uint64_t stride)
{
    return warp_setting(WARP, stride);
}

static probe_setting cells(uint64_t count)
{
    return (probe_setting){.length = count, .accesses = ADDS};
}

/* Once a table is staged, `async` is read as `shared` is; and only a scan can be tiled. */
static const char *const indexed[] = {"global",  "readonly", "constant",
                                      "texture", "shared",   nullptr};
static const char *const scanned[] = {"global", "readonly", "constant", "texture",
                                      "shared", "async",    "tiled",    nullptr};
static const char *const in_banks[] = {"shared", nullptr};
static const char *const cpu_tables[] = {"global", nullptr};
static const char *const tallies[] = {"atomic",    "merge",  "warp",     "shared", "window",
                                      "copies:16", "narrow", "exchange", nullptr};
static const char *const cpu_tallies[] = {"atomic", "merge", "private", nullptr};

#define ADDS_PLAN(type)                          \
    {LF_PROBE_ADDS,                              \
     type "_adds",                               \
     "Adds to random cells of a tally of " type, \
     "cells",                                    \
     "add",                                      \
     ADDING(type),                               \
     tallies,                                    \
     cpu_tallies,                                \
     1,                                          \
     1 << 20,                                    \
     4,                                          \
     0,                                          \
     cells}

const probe_plan probe_plans[LF_PROBE_MOST_SECTIONS] = {
    {LF_PROBE_SIZES, "random_reads", "Random reads of 4 bytes, by the size of the table", "bytes",
     "read", random_reads, indexed, cpu_tables, 128, 256 << 20, 2, 0, words_in},
    {LF_PROBE_SIZES, "scans", "Every item scans a table of 16-byte entries, by its size", "bytes",
     "read", scan, scanned, cpu_tables, 1024, 128 << 10, 2, 0, vectors_in},
    {LF_PROBE_WARPS, "near_addresses", "Distinct addresses in a warp, side by side", "addresses",
     "read", warp_reads, indexed, nullptr, 1, WARP, 2, 0, side_by_side},
    {LF_PROBE_WARPS, "far_addresses", "Distinct addresses in a warp, 132 bytes apart", "addresses",
     "read", warp_reads, indexed, nullptr, 1, WARP, 2, 0, far_apart},
    {LF_PROBE_WARPS, "banks", "Banks of shared memory, by the words between neighbouring threads",
     "stride", "read", warp_reads, in_banks, nullptr, 1, WARP, 2, LARGEST_STRIDE, strided},
    ADDS_PLAN("uint"),
    ADDS_PLAN("long"),
    ADDS_PLAN("float"),
};
