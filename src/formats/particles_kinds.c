#include "formats/particles_kinds.h"

#include "formats/colour_read.h"
#include "formats/particles_reader.h"

#include <ctype.h>
#include <string.h>

/* Of about one lightness, so that shading shows on each, and neighbours differ most. */
static const uint32_t palette[] = {0x5b9bd9, 0xf2a541, 0xe0615a, 0x62bf8e, 0xa583d1, 0xf0d765,
                                   0x56c4cf, 0xee96b8, 0xb08968, 0xa9c45a, 0x6f7bd0, 0xb9bec6};

/* Pure colours glare, and hide the shading. */
constexpr double paling = 0.18;

typedef struct entry {
    span name, value; /* One may be empty. */
} entry;

static entry next_entry(span *rest, bool names_alone)
{
    span value = span_trim(span_cut(rest, ','));
    if (names_alone) return (entry){value, span_of("")};
    if (!memchr(value.at, '=', span_length(value))) return (entry){span_of(""), value};
    span name = span_trim(span_cut(&value, '='));
    return (entry){name, span_trim(value)};
}

static span entries_of(const char *list)
{
    return span_of(list ? list : "");
}

/* Letter case counts only for classes, since chains A and a differ. */
static bool names_kind(span name, const kind *k)
{
    if (!span_length(name)) return false;
    if (label_of(name) == k->label) return true;
    if (k->column != PARTICLE_CLASS && span_equals(name, label_text(&k->label))) return true;
    return k->element && k->element == element_named(name);
}

/* The last entry that names it wins. */
static bool look_up(const kind_table *table, style_list which, const kind *k, span *value)
{
    bool found = false;
    for (span rest = entries_of(table->lists[which]); rest.at < rest.end;) {
        entry e = next_entry(&rest, which == STYLE_HIDDEN);
        if (!names_kind(e.name, k)) continue;
        *value = e.value;
        found = true;
    }
    return found;
}

span list_fallback(const char *list)
{
    span value = span_of("");
    for (span rest = entries_of(list); rest.at < rest.end;) {
        entry e = next_entry(&rest, false);
        if (!span_length(e.name)) value = e.value;
    }
    return value;
}

lf_status style_check_list(style_list which, const char *list, lf_error *err)
{
    static const char *const examples[] = {[STYLE_RADII] = "a radius, as in 0.5 or Fe=0.5",
                                           [STYLE_COLOURS] = "a colour, as in gold or C=#404040",
                                           [STYLE_ELEMENTS] = "a type's element, as in 1=Fe"};
    for (span rest = entries_of(list); which != STYLE_HIDDEN && rest.at < rest.end;) {
        span whole = span_cut(&(span){rest.at, rest.end}, ',');
        entry e = next_entry(&rest, false);
        double radius;
        colour paint;
        bool good = which == STYLE_COLOURS ? colour_read(e.value, &paint)
                    : which == STYLE_RADII
                        ? span_number(e.value, &radius) && radius > 0 && radius <= 1e30
                        : span_length(e.name) && element_named(e.value);
        if (!good)
            return FAIL(err, LF_ERR_INPUT, "expected %s, but found \"%s\"", examples[which],
                        span_show(whole).text);
    }
    return LF_OK;
}

lf_status kinds_check_used(const kind_table *table, style_list which, lf_error *err)
{
    for (span rest = entries_of(table->lists[which]); rest.at < rest.end;) {
        span name = next_entry(&rest, which == STYLE_HIDDEN).name;
        bool used = !span_length(name);
        for (size_t i = 0; !used && i < COUNT(table->slots); i++)
            used = table->slots[i].known && names_kind(name, &table->slots[i]);
        if (!used)
            return FAIL(err, LF_ERR_INPUT, "no element, type, residue or class is called \"%s\"",
                        span_show(name).text);
    }
    return LF_OK;
}

static const element *element_of(const kind_table *table, const kind *k)
{
    span text = label_text(&k->label), given;
    size_t number;
    if (k->column > PARTICLE_TYPE) return nullptr;
    if (look_up(table, STYLE_ELEMENTS, k, &given)) return element_named(given);
    if (k->column == PARTICLE_TYPE) return nullptr;
    if (span_count(text, &number)) return element_numbered(number);
    return !table->atom_names && element_named(text) ? element_named(text) : element_of_atom(text);
}

colour kinds_spare_colour(particle_label label)
{
    size_t number;
    bool numbered = span_count(label_text(&label), &number);
    return colour_of(palette[(numbered ? number + COUNT(palette) - 1 : label) % COUNT(palette)]);
}

/* Numbered kinds keep their colours from file to file. Others take theirs as they come. */
static void describe(kind_table *table, kind *k)
{
    span value;
    double radius;
    size_t number;
    k->element = nullptr;
    k->element = element_of(table, k);
    k->hidden = look_up(table, STYLE_HIDDEN, k, &value);
    bool sized = look_up(table, STYLE_RADII, k, &value) && span_number(value, &radius);
    k->radius = sized ? (float)radius : -1;
    k->coloured = look_up(table, STYLE_COLOURS, k, &value) && colour_read(value, &k->paint);
    if (k->coloured) return;
    if (k->element)
        k->paint = colour_mix(colour_of(k->element->colour), colour_of(0xffffff), paling);
    else if (span_count(label_text(&k->label), &number))
        k->paint = kinds_spare_colour(k->label);
    else
        k->paint = colour_of(palette[table->painted[k->column]++ % COUNT(palette)]);
}

/* Such as CB or HW1, but not C12 or Fe_a. One of them shows that CA is no calcium. */
static bool is_atom_name(span text)
{
    if (span_length(text) < 2 || !isupper((unsigned char)text.at[1])) return false;
    return !element_named((span){text.at, text.at + 2}) && element_of_atom(text);
}

static void add_kind(kind_table *table, kind *slot, particle_name column, particle_label label)
{
    *slot = (kind){.label = label, .column = column, .known = true};
    table->count++;
    describe(table, slot);
    if (column != PARTICLE_ELEMENT || table->atom_names || !is_atom_name(label_text(&label)))
        return;
    table->atom_names = true;
    for (kind *k = table->slots; k < table->slots + COUNT(table->slots); k++)
        if (k->known && k->column == PARTICLE_ELEMENT && k->element) describe(table, k);
}

lf_status kinds_learn(kind_table *table, const particle_frame *frame, lf_error *err)
{
    for (particle_name column = 0; column < PARTICLE_NAMES; column++) {
        /* There may be a class for each molecule, and it needs nothing but a colour. */
        bool optional = column == PARTICLE_CLASS;
        for (size_t i = 0; frame->names[column] && i < frame->count; i++) {
            kind *k = kinds_find(table, column, frame->names[column][i]);
            if (k->known || (optional && table->count >= MOST_KINDS / 2)) continue;
            if (table->count == MOST_KINDS)
                return FAIL(err, LF_ERR_INPUT,
                            "it has more elements, types and residues than the limit of %d",
                            MOST_KINDS);
            add_kind(table, k, column, frame->names[column][i]);
        }
    }
    return LF_OK;
}
