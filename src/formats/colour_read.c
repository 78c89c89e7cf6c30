#include "formats/colour_read.h"

#include "base/error.h"

#include <ctype.h>

static const struct {
    const char *names;
    uint32_t hex;
} named[] = {
    {"white", 0xffffff},  {"black", 0x000000}, {"gray grey", 0x808080}, {"silver", 0xc0c0c0},
    {"red", 0xff0000},    {"green", 0x008000}, {"blue", 0x0000ff},      {"yellow", 0xffff00},
    {"orange", 0xffa500}, {"cyan", 0x00ffff},  {"magenta", 0xff00ff},   {"purple", 0x800080},
    {"pink", 0xffc0cb},   {"brown", 0xa52a2a}, {"gold", 0xffd700},      {"teal", 0x008080}};

colour colour_of(uint32_t hex)
{
    return (colour){(uint8_t)(hex >> 16), (uint8_t)(hex >> 8), (uint8_t)hex};
}

static bool read_hex(span text, uint32_t *hex)
{
    bool marked = span_starts(text, "#");
    text.at += marked;
    bool brief = marked && span_length(text) == 3;
    *hex = 0;
    for (const char *c = text.at; c < text.end; c++) {
        if (!isxdigit((unsigned char)*c)) return false;
        uint32_t digit = (uint32_t)(*c <= '9' ? *c - '0' : (*c | ' ') - 'a' + 10);
        *hex = brief ? *hex << 8 | 17 * digit : *hex << 4 | digit;
    }
    return brief || span_length(text) == 6;
}

bool colour_read(span text, colour *out)
{
    uint32_t hex;
    bool known = read_hex(text, &hex);
    for (size_t i = 0; !known && i < COUNT(named); i++) {
        known = span_among(text, named[i].names);
        hex = named[i].hex;
    }
    *out = colour_of(hex);
    return known;
}
