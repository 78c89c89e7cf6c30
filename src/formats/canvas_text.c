#include "formats/canvas.h"

#include "base/error.h"

#include <ctype.h>
#include <math.h>
#include <stb/stb_truetype.h>
#include <string.h>

/* The font is built in. Its pages stay on disk until a picture needs them. */
static const unsigned char font_data[] = {
#embed FONT_PATH
};

enum { MINUS_SIGN = 0x2212 };
/* Of the size. */
constexpr double capital_height = 0.73;
constexpr double raised_size = 0.7;
constexpr double raised_by = 0.4;

typedef struct text_run {
    canvas *canvas; /* nullptr to measure only. */
    stbtt_fontinfo font;
    text_style style;
    int x, y; /* The start of the baseline. */
} text_run;

static void draw_glyph(const text_run *run, int code, float scale, double along, int rise)
{
    int width, height, left, top;
    unsigned char *cover = stbtt_GetCodepointBitmapSubpixel(
        &run->font, scale, scale, (float)fmod(along, 1), 0, code, &width, &height, &left, &top);
    for (int i = 0; cover && i < width * height; i++) {
        int forward = (int)along + left + i % width, down = top - rise + i / width;
        canvas_blend(run->canvas, run->x + (run->style.upward ? down : forward),
                     run->y + (run->style.upward ? -forward : down), (colour){}, cover[i] / 255.0);
    }
    stbtt_FreeBitmap(cover, nullptr);
}

/* Gives the text's length in pixels. */
static double set_text(const text_run *run, const char *text)
{
    double along = 0;
    for (bool raised = false; *text; text++) {
        raised = *text == '^' || (raised && strchr("-0123456789", *text));
        if (*text == '^') continue;
        int code = *text == '-' ? MINUS_SIGN : *text, advance;
        double size = run->style.size;
        float scale = stbtt_ScaleForMappingEmToPixels(&run->font,
                                                      (float)(raised ? raised_size * size : size));
        if (run->canvas) draw_glyph(run, code, scale, along, raised ? (int)(raised_by * size) : 0);
        stbtt_GetCodepointHMetrics(&run->font, code, &advance, nullptr);
        along += (double)scale * advance;
    }
    return along;
}

void canvas_text(canvas *c, double x, double y, text_style style, const char *text)
{
    text_run run = {.style = style};
    if (!stbtt_InitFont(&run.font, font_data, 0)) return;
    double back = style.anchor * set_text(&run, text), drop = capital_height * style.size / 2;
    run.canvas = c;
    run.x = (int)lrint(style.upward ? x + drop : x - back);
    run.y = (int)lrint(style.upward ? y + back : y + drop);
    set_text(&run, text);
}

void canvas_print_font_notice(FILE *stream)
{
    enum { COPYRIGHT = 0, FULL_NAME = 4, LICENCE = 13 }; /* Entries of TrueType's name table. */
    static const int entries[] = {FULL_NAME, COPYRIGHT, LICENCE};
    stbtt_fontinfo font;
    if (!stbtt_InitFont(&font, font_data, 0)) return;
    for (size_t i = 0; i < COUNT(entries); i++) {
        int size;
        const char *text =
            stbtt_GetFontNameString(&font, &size, STBTT_PLATFORM_ID_MICROSOFT,
                                    STBTT_MS_EID_UNICODE_BMP, STBTT_MS_LANG_ENGLISH, entries[i]);
        if (!text) continue;
        for (int at = 0; at + 1 < size; at += 2) /* Big-endian UTF-16, of which ASCII is kept. */
            fputc(!text[at] && isascii(text[at + 1]) ? text[at + 1] : '?', stream);
        fputc('\n', stream);
    }
}
