#include "formats/planet_paint.h"

#include <math.h>

static float clamp(float x, float low, float high)
{
    return x < low ? low : x > high ? high : x;
}

paint paint_mix(paint from, paint to, float share)
{
    share = clamp(share, 0, 1);
    return (paint){from.red + share * (to.red - from.red),
                   from.green + share * (to.green - from.green),
                   from.blue + share * (to.blue - from.blue)};
}

void paint_store(paint colour, float light, uint8_t *to)
{
    to[0] = (uint8_t)clamp(colour.red * light + 0.5f, 0, 255);
    to[1] = (uint8_t)clamp(colour.green * light + 0.5f, 0, 255);
    to[2] = (uint8_t)clamp(colour.blue * light + 0.5f, 0, 255);
}

float planet_elevation(const terrain *t, int32_t height)
{
    /* A few small islands stay low, as a few ponds stay shallow. */
    float above = (float)(height - t->sea.level) + 0.5f;
    float least = (float)(t->sea.highest - t->sea.lowest) / 4 + 1;
    float most = (float)(above > 0 ? t->sea.highest - t->sea.level : t->sea.level - t->sea.lowest);
    return above / (most > least ? most : least);
}

enum { STOPS = 7 };

static paint along(const paint ramp[STOPS], float share)
{
    float place = clamp(share, 0, 0.9999f) * (STOPS - 1);
    int stop = (int)place;
    return paint_mix(ramp[stop], ramp[stop + 1], place - (float)stop);
}

paint planet_paint(float elevation, float z)
{
    static const paint water[STOPS] = {{112, 186, 198}, {62, 142, 184}, {38, 104, 162},
                                       {28, 80, 140},   {22, 62, 120},  {17, 48, 100},
                                       {12, 36, 82}};
    static const paint wet[STOPS] = {{66, 120, 62},  {84, 132, 66},  {122, 146, 80},
                                     {160, 150, 98}, {146, 122, 92}, {138, 126, 116},
                                     {176, 172, 168}};
    static const paint dry[STOPS] = {{112, 142, 76},  {176, 170, 106}, {210, 186, 128},
                                     {196, 158, 108}, {160, 124, 92},  {138, 122, 112},
                                     {176, 172, 168}};
    static const paint tundra = {128, 134, 112}, snow = {240, 244, 248}, floes = {216, 230, 240};
    float polar = z * z;
    if (elevation < 0) {
        paint sea = along(water, sqrtf(-elevation));
        return paint_mix(sea, floes, 150 * (polar * polar + 0.2f * elevation - 0.85f));
    }
    float cold = polar * polar * polar + elevation * (0.9f * elevation + 0.35f * polar);
    float desert = 1.15f - 4.5f * fabsf(fabsf(z) - 0.42f); /* Under the trade winds. */
    paint land = paint_mix(along(wet, elevation), along(dry, elevation), desert);
    return paint_mix(paint_mix(land, tundra, 2.5f * (polar - 0.55f)), snow, 9 * (cold - 0.68f));
}

/* The rise towards the bottom right, from three pairs of pixels. */
static float rise(const terrain *t, uint32_t column, uint32_t row, uint32_t reach)
{
    size_t width = t->width, left = column - reach, right = column + reach;
    if (column < reach || right >= width) {
        left = (column + reach * (width - 1)) % width;
        right %= width;
    }
    const int32_t *level = t->heights + width * row;
    const int32_t *above = t->heights + width * (row < reach ? 0 : row - reach);
    const int32_t *below =
        t->heights + width * (row + reach < t->height ? row + reach : t->height - 1);
    return (float)(below[right] - above[left] + below[column] - above[column] + level[right] -
                   level[left]);
}

float planet_hill_light(const terrain *t, uint32_t column, uint32_t row, float spacing)
{
    /* Points that are d apart differ by about sqrt(planes d), so the shading is alike at any size.
     */
    float slope = (rise(t, column, row, 1) + 0.8f * rise(t, column, row, 2) +
                   0.5f * rise(t, column, row, 4) + 0.25f * rise(t, column, row, 8)) /
                  (10 * sqrtf((float)t->planes * spacing));
    float elevation = planet_elevation(t, t->heights[(size_t)row * t->width + column]);
    float roughness = elevation < 0 ? 0.025f : 0.05f + 0.2f * clamp(elevation, 0, 0.8f);
    return 1 + roughness * slope / sqrtf(1 + 0.2f * slope * slope);
}
