#include "place/placement.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_COPIES = 4096, MOST_SLOTS = 1 << 14, MOST_NUMBER = 1 << 14, MOST_TRAIL = 32 };

static const char *const general_names[KNOBS - KNOB_ITEMS] = {"items", "group", "grid", "turns"};
static const char *const table_names[TABLE_WAYS] = {"readonly", "global", "constant", "texture",
                                                    "shared",   "async",  "tiled"};
static const char *const grid_names[] = {"resident", "full"};
/* By the bit of each TALLY_ flag. Dropping adds spoils a result, so it cannot be asked for. */
static const char *const tally_names[] = {"merge",  "warp",     "shared",  "window",
                                          "narrow", "exchange", "private", "trail"};

bool choice_same(choice a, choice b)
{
    return a.way == b.way && a.copies == b.copies && a.slots == b.slots;
}

const char *knob_name(const signature *sig, size_t knob)
{
    return knob < KNOB_ITEMS ? sig->arguments[knob].name : general_names[knob - KNOB_ITEMS];
}

static argument_kind kind_of(const signature *sig, size_t knob)
{
    return knob < KNOB_ITEMS ? sig->arguments[knob].kind : ARGUMENT_DIAL;
}

static void name_tally(const kernel_argument *a, unsigned threads, choice c, char *name)
{
    char parts[2 * CHOICE_NAME_SIZE], *end = parts;
    for (size_t bit = 0; bit < COUNT(tally_names); bit++) {
        if (c.way >> bit & 1) end += sprintf(end, "+%s", tally_names[bit]);
        if (c.way & 1u << bit & (TALLY_WINDOW | TALLY_TRAIL)) end += sprintf(end, ":%u", c.slots);
    }
    if (c.copies > 1 && !threads) end += sprintf(end, "+copies:%u", c.copies);
    if (c.way & TALLY_DROPPED) end = parts + sprintf(parts, "+no adds");
    if (end == parts) sprintf(parts, threads && a->exact ? "+queued" : "+atomic");
    snprintf(name, CHOICE_NAME_SIZE, "%.63s", parts + 1);
}

void choice_name(const signature *sig, unsigned threads, size_t knob, choice c,
                 char name[CHOICE_NAME_SIZE])
{
    if (kind_of(sig, knob) == ARGUMENT_TALLY)
        name_tally(&sig->arguments[knob], threads, c, name);
    else if (kind_of(sig, knob) == ARGUMENT_TABLE || knob == KNOB_GRID)
        snprintf(name, CHOICE_NAME_SIZE, "%s",
                 (knob == KNOB_GRID ? grid_names : table_names)[c.way]);
    else if (knob == KNOB_GROUP && c.copies)
        snprintf(name, CHOICE_NAME_SIZE, "%ux%u", c.way, c.copies);
    else
        snprintf(name, CHOICE_NAME_SIZE, "%u", c.way);
}

void placement_write(const signature *sig, unsigned threads, const placement *p, knob_set knobs,
                     char *text, size_t size)
{
    size_t used = 0;
    *text = 0;
    for (size_t knob = 0; knob < KNOBS && used < size; knob++) {
        if (!(knobs & KNOB_BIT(knob))) continue;
        char name[CHOICE_NAME_SIZE];
        choice_name(sig, threads, knob, p->of[knob], name);
        used += snprintf(text + used, size - used, "%s%s=%s", used ? "," : "", knob_name(sig, knob),
                         name);
    }
}

static bool find_name(const char *word, const char *const *names, size_t count, unsigned *found)
{
    for (*found = 0; *found < count; ++*found)
        if (!strcasecmp(word, names[*found])) return true;
    return false;
}

static bool read_number(const char *text, unsigned most, unsigned *number)
{
    if (!text || strspn(text, "0123456789") != strlen(text)) return false;
    unsigned long value = strtoul(text, nullptr, 10);
    *number = (unsigned)value;
    return value >= 1 && value <= most;
}

static bool read_tally_part(char *part, choice *c)
{
    const char *word = strsep(&part, ":");
    unsigned bit;
    if (!strcasecmp(word, "copies")) return read_number(part, MOST_COPIES, &c->copies);
    if (!strcasecmp(word, "atomic") || !strcasecmp(word, "queued")) return !part;
    if (!find_name(word, tally_names, COUNT(tally_names), &bit)) return false;
    c->way |= 1u << bit;
    if (1u << bit == TALLY_TRAIL) {
        c->slots = USUAL_TRAIL;
        return !part || read_number(part, MOST_TRAIL, &c->slots);
    }
    if (1u << bit != TALLY_WINDOW) return !part;
    if (!c->slots) c->slots = USUAL_SLOTS;
    return !part || (read_number(part, MOST_SLOTS, &c->slots) && !(c->slots & (c->slots - 1)));
}

/* Gives what the knob takes if `text` is not that, or else nullptr. */
static const char *read_choice(const signature *sig, unsigned threads, size_t knob, char *text,
                               choice *c)
{
    switch (kind_of(sig, knob)) {
    case ARGUMENT_TABLE:
        return find_name(text, table_names, TABLE_WAYS, &c->way)
                   ? nullptr
                   : "global, readonly, constant, texture, shared, async or tiled";
    case ARGUMENT_TALLY:
        *c = (choice){.copies = 1, .slots = sig->arguments[knob].exact ? choice_window(*c) : 0};
        while (text)
            if (!read_tally_part(strsep(&text, "+"), c))
                return "atomic, merge, warp, shared, window[:POWER_OF_TWO], trail[:N], copies:N, "
                       "narrow, exchange, private or queued, or several joined by +";
        if (threads && c->way & TALLY_PRIVATE) c->copies = threads;
        return nullptr;
    case ARGUMENT_DIAL: break;
    default: return "no placement, which is only for a TABLE or a TALLY";
    }
    if (knob == KNOB_GRID)
        return find_name(text, grid_names, COUNT(grid_names), &c->way) ? nullptr
                                                                       : "resident or full";
    const char *number = knob == KNOB_GROUP ? strsep(&text, "xX") : strsep(&text, "");
    *c = (choice){};
    if (read_number(number, knob == KNOB_TURNS ? MOST_NUMBER : 1024, &c->way) &&
        (!text || read_number(text, 32, &c->copies)))
        return nullptr;
    return knob == KNOB_GROUP ? "THREADS or THREADSxRESIDENT, such as 256x4"
                              : "a small whole number";
}

/* An argument may have the name of a general knob. Then the value tells which is meant. */
static lf_status read_pin(const signature *sig, unsigned threads, const char *name,
                          const char *value, placement *p, knob_set *named, lf_error *err)
{
    const char *expected = nullptr;
    for (size_t knob = 0; knob < KNOBS; knob++) {
        if ((knob >= sig->count && knob < KNOB_ITEMS) || strcmp(name, knob_name(sig, knob)) != 0)
            continue;
        char text[CHOICE_NAME_SIZE];
        snprintf(text, sizeof text, "%s", value);
        choice c = p->of[knob];
        if ((expected = read_choice(sig, threads, knob, text, &c))) continue;
        p->of[knob] = c;
        *named |= KNOB_BIT(knob);
        return LF_OK;
    }
    return expected ? FAIL(err, LF_ERR_INPUT, "%s=%s: %s takes %s", name, value, name, expected)
                    : FAIL(err, LF_ERR_INPUT,
                           "%s=%s: \"%s\" is neither an argument of kernel %s, "
                           "nor items, group or grid",
                           name, value, name, sig->name);
}

lf_status placement_read(const signature *sig, unsigned threads, const char *text, placement *p,
                         knob_set *named, lf_error *err)
{
    lf_status status = LF_OK;
    while (!status && *(text += strspn(text, ", "))) {
        char name[CHOICE_NAME_SIZE], value[CHOICE_NAME_SIZE];
        int length = 0;
        sscanf(text, "%63[^=, ] = %63[^, ] %n", name, value, &length);
        if (!length)
            return FAIL(err, LF_ERR_INPUT, "\"%.*s\" is not like NAME=PLACEMENT",
                        (int)strcspn(text, ","), text);
        status = read_pin(sig, threads, name, value, p, named, err);
        text += length;
    }
    return status;
}
