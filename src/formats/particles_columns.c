/* What a column means, by its name. */
#include "formats/particles_reader.h"

#include <ctype.h>
#include <string.h>

enum { RADIUS = ROLE_NUMBERS + PARTICLE_RADIUS, RED = ROLE_NUMBERS + PARTICLE_RED, GREEN, BLUE };

/* In letters and digits only. "points0" is ParaView's "Points:0". */
static const char *const spellings[ROLES] = {
    [ROLE_X] = "x posx xpos positionx xposition coordx xcoord pos0 position0 positions0 points0",
    [ROLE_Y] = "y posy ypos positiony yposition coordy ycoord pos1 position1 positions1 points1",
    [ROLE_Z] = "z posz zpos positionz zposition coordz zcoord pos2 position2 positions2 points2",
    [RADIUS] = "radius radii rad r diameter",
    [RED] = "red color0 colour0 rgb0 colorr",
    [GREEN] = "green color1 colour1 rgb1 colorg",
    [BLUE] = "blue color2 colour2 rgb2 colorb",
    [ROLE_NAMES + PARTICLE_ELEMENT] = "element species symbol atomicnumber",
    [ROLE_NAMES + PARTICLE_TYPE] = "type types typelabel particletype atomtype",
    [ROLE_NAMES + PARTICLE_RESIDUE] = "residue resname residuenames",
    [ROLE_COLOUR] = "color colour",
    [ROLE_FRAME] = "frame timestep",
    [ROLE_SITE] = "resid",
    [ROLE_ALTERNATIVE] = "altloc",
};

/* Besides names, these are classes even when they are numbers. */
static const char classes[] =
    "mol molecule chain entity segment cluster label class tags structuretype";

typedef struct plain_name {
    char text[32];
} plain_name;

/* Drops a unit, as in "x (nm)", "x [nm]" or "x_nm", and then all but letters and digits. */
static plain_name simplify(span name)
{
    plain_name plain = {};
    size_t length = 0;
    for (const char *c = name.at; c < name.end && length + 1 < sizeof plain.text; c++) {
        span after = {c + 1, name.end};
        bool index = after.at < after.end && isdigit((unsigned char)*after.at);
        if ((*c == '(' || *c == '[' || *c == '/') && length && !index) break;
        if (*c == '_' && span_among(after, "m cm mm um nm pm px km")) break;
        if (isalnum((unsigned char)*c)) plain.text[length++] = *c;
    }
    return plain;
}

column_map columns_begin(const char *colour_by)
{
    column_map columns = {.colour_by = colour_by};
    for (int role = 0; role < ROLES; role++)
        columns.of[role] = NO_COLUMN;
    return columns;
}

/* In "r, g, b" the r is no radius. */
static int role_of(column_map *c, span name)
{
    if (c->after_r && span_among(name, "g")) {
        if (c->of[RADIUS] == c->count - 1) c->of[RADIUS] = NO_COLUMN;
        c->of[RED] = c->count - 1;
        return GREEN;
    }
    if (c->count && c->of[GREEN] == c->count - 1 && span_among(name, "b")) return BLUE;
    for (int role = 0; role < ROLES; role++)
        if (spellings[role] && span_among(name, spellings[role])) return role;
    return ROLES;
}

void columns_add(column_map *c, span name)
{
    plain_name plain = simplify(name);
    span word = span_of(plain.text);
    int role = role_of(c, word);
    if (role < ROLES && c->of[role] == NO_COLUMN) {
        c->of[role] = c->count;
        c->diameters |= span_among(word, "diameter");
    }
    if (c->colour_by && (span_equals(name, span_of(c->colour_by)) ||
                         (*plain.text && span_equals(word, span_of(c->colour_by))))) {
        bool sorts = (role >= ROLE_NAMES && role <= ROLE_COLOUR) || span_among(word, classes);
        c->of[sorts ? ROLE_NAMES + PARTICLE_CLASS : ROLE_NUMBERS + PARTICLE_VALUE] = c->count;
        if (role == ROLE_COLOUR) c->of[role] = NO_COLUMN;
    }
    size_t used = strlen(c->names);
    snprintf(c->names + used, sizeof c->names - used, "%s%s", c->count ? ", " : "",
             span_show(name).text);
    c->after_r = span_among(word, "r");
    c->count++;
}

void columns_add_list(column_map *columns, const char *names)
{
    for (span rest = span_of(names); rest.at < rest.end;)
        columns_add(columns, span_trim(span_cut(&rest, ',')));
}

const char *columns_usual(size_t count)
{
    static const char *const usual[] = {[3] = "x,y,z",
                                        [4] = "x,y,z,radius",
                                        [6] = "x,y,z,red,green,blue",
                                        [7] = "x,y,z,radius,red,green,blue"};
    return count < COUNT(usual) ? usual[count] : nullptr;
}

bool columns_have_position(const column_map *c)
{
    return c->of[ROLE_X] != NO_COLUMN && c->of[ROLE_Y] != NO_COLUMN && c->of[ROLE_Z] != NO_COLUMN;
}

void columns_check(particle_file *file, const char *at)
{
    column_map *c = &file->columns;
    if (c->count >= MOST_COLUMNS)
        reader_fail(file, at, "there are more columns than the limit of %d", MOST_COLUMNS - 1);
    bool sheet = file->options.columns || file->format == &dump_format; /* May lack z. */
    if (!columns_have_position(c) &&
        !(sheet && c->of[ROLE_X] != NO_COLUMN && c->of[ROLE_Y] != NO_COLUMN))
        reader_fail(file, at, "x, y and z are not all among the columns, which are %s%s", c->names,
                    file->format == &dump_format ? "" : "; name them with --columns");
    if (c->colour_by && c->of[ROLE_NAMES + PARTICLE_CLASS] == NO_COLUMN &&
        c->of[ROLE_NUMBERS + PARTICLE_VALUE] == NO_COLUMN)
        reader_fail(file, at, "there is no column \"%.80s\" to colour by, only %s", c->colour_by,
                    c->names);
    bool coloured =
        c->of[RED] != NO_COLUMN && c->of[GREEN] != NO_COLUMN && c->of[BLUE] != NO_COLUMN;
    if (!coloured || c->colour_by) c->of[RED] = c->of[GREEN] = c->of[BLUE] = NO_COLUMN;
    if (coloured || c->colour_by) c->of[ROLE_COLOUR] = NO_COLUMN;
}
