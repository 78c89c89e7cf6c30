/* From rays to pixels. A white sky and one lamp light matt spheres with a slight gloss. Light adds
 * as the squares of the colours, which is close to sRGB's curve and exact to undo. */

#define SKY_LIGHT 0.62f
#define LAMP_LIGHT 0.78f
#define BOUNCE 0.06f /* Of the sky's light, what a neighbour sends in its place. */
#define HOLLOW 0.55f /* How much the lamp dims where the sky is hidden, which deepens pockets. */
#define GLOSS 0.36f
#define RIM 0.50f /* How much darker a sphere is at its outline, which parts it from the next. */

#define KNEE 0.60f

typedef struct surface {
    wide3 point, normal, colour;
} surface;

FUNCTION float channel(uint colour, int index)
{
    return (float)(int)(colour >> 8 * index & 255) * (1.0f / 255.0f);
}

/* Rays that hit nothing get sphere 0, and are ignored later. */
FUNCTION surface surface_at(CONTEXT, uint hit, wide3 point, wide tags)
{
    per_ray tag = {pick(hit, tags, widen(sphere_tag(0)))}, x, y, z, red, green, blue;
    uint paints[BUNDLE];
    for (uint i = 0; i < BUNDLE; i++) {
        uint index = tagged_sphere(tag.each[i]);
        float4 sphere = AT(spheres, index);
        x.each[i] = sphere.x;
        y.each[i] = sphere.y;
        z.each[i] = sphere.z;
        paints[i] = AT(colours, index);
    }
    for (uint i = 0; i < BUNDLE; i++) {
        red.each[i] = channel(paints[i], 0);
        green.each[i] = channel(paints[i], 1);
        blue.each[i] = channel(paints[i], 2);
    }
    surface at = {point, unit(three(point.x - x.all, point.y - y.all, point.z - z.all)),
                  three(red.all * red.all, green.all * green.all, blue.all * blue.all)};
    return at;
}

/* The share of the sky that is open, weighted by the cosine. All rays of a bundle or a warp go to
 * the same patch of their skies at once, which keeps them together in the tree. */
FUNCTION wide open_sky(CONTEXT, uint hit, const surface *at, lattice_point p)
{
    const shot *s = &ARG(shot);
    if (!s->rings) return widen(1.0f);
    float ring_share = 1.0f / (float)s->rings, sector_share = 1.0f / (float)s->sectors;
    bearing b = bearing_of(p.v * sector_share);
    wide open = widen(0.0f);
    for (uint sector = 0; sector < s->sectors; sector++) {
        for (uint ring = 0; ring < s->rings; ring++) {
            wide3 heading = towards_sky(at->normal, (p.u + (float)ring) * ring_share, b);
            uint clear = find_clear(ctx, hit, at->point, heading, s->sky_distance);
            open = pick(clear, open + 1.0f, open);
        }
        bearing next = {b.cosine * s->sector_cos - b.sine * s->sector_sin,
                        b.sine * s->sector_cos + b.cosine * s->sector_sin};
        b = next;
    }
    return open * (ring_share * sector_share);
}

/* The cosine of the lamp's light, or 0 in shadow. */
FUNCTION wide lamp_light(CONTEXT, uint hit, const surface *at, lattice_point p)
{
    wide cosine = inner(at->normal, widen3(ARG(shot).lamp));
    uint lit = hit & below(widen(0.0f), cosine);
    if (lit && ARG(shot).shadows)
        lit = find_clear(ctx, lit, at->point, towards_lamp(&ARG(shot), p), ENDLESS);
    return pick(lit, cosine, widen(0.0f));
}

FUNCTION wide reflected(wide colour, wide direct, wide bounced, wide gloss)
{
    return colour * (direct + colour * bounced) + gloss;
}

/* Linear in the sky and in the lamp, so that fewer rays give more noise but no bias. */
FUNCTION wide3 shade(CONTEXT, uint hit, const surface *at, wide3 heading, const samples *p)
{
    wide edge = 1.0f + inner(at->normal, heading), rim = 1.0f - RIM * edge * edge;
    wide lamp = lamp_light(ctx, hit, at, p->lamp), sky = open_sky(ctx, hit, at, p->sky);
    lamp *= 1.0f - HOLLOW * (1.0f - sky);
    wide gloss = positive(inner(at->normal, widen3(ARG(shot).highlight)));
    for (int i = 0; i < 6; i++)
        gloss *= gloss;
    gloss *= GLOSS * lamp;
    wide direct = rim * (SKY_LIGHT * sky + LAMP_LIGHT * lamp);
    wide bounced = rim * (SKY_LIGHT * BOUNCE) * (1.0f - sky);
    return three(reflected(at->colour.x, direct, bounced, gloss),
                 reflected(at->colour.y, direct, bounced, gloss),
                 reflected(at->colour.z, direct, bounced, gloss));
}

/* Bright light is squeezed, not cut off, so that white spheres keep their form on a white page. */
FUNCTION float tone(float light)
{
    float over = maxf(light - KNEE, 0.0f);
    return root(minf(light, KNEE) + over * (1.0f - KNEE) / (over + (1.0f - KNEE)));
}

typedef struct exposure {
    float light[3], hits;
} exposure;

/* Lays the spheres over the background as a viewer would lay a transparent picture. */
FUNCTION uint develop(const shot *s, exposure e)
{
    if (e.hits == 0.0f) return s->background;
    float cover = e.hits / (float)s->samples, behind = (1.0f - cover) * channel(s->background, 3);
    float alpha = cover + behind;
    uint pixel = (uint)round_to_int(255.0f * alpha) << 24;
    for (int c = 0; c < 3; c++) {
        float value = cover * tone(e.light[c] / e.hits) + behind * channel(s->background, c);
        pixel |= (uint)round_to_int(255.0f * value / alpha) << 8 * c;
    }
    return pixel;
}

/* Adds one bundle of samples to the pixels of a block. */
FUNCTION void expose(CONTEXT, uint left, uint top, uint first, exposure *film)
{
    const shot *s = &ARG(shot);
    samples p = choose_samples(s, left, top, first);
    wide3 start = gradient_at(&s->start, &p), heading = unit(gradient_at(&s->heading, &p));
    wide distance, tags;
    uint hit = find_nearest(ctx, start, heading, &distance, &tags);
    if (!hit) return;
    surface at =
        surface_at(ctx, hit, along(start, heading, pick(hit, distance, widen(0.0f))), tags);
    wide3 light = shade(ctx, hit, &at, heading, &p);
    per_ray red = {light.x}, green = {light.y}, blue = {light.z};
    for (uint i = 0; i < BUNDLE; i++) {
        if (!(hit >> i & 1)) continue;
        exposure *e = &film[pixel_of(s, first + i) % BUNDLE];
        e->light[0] += red.each[i];
        e->light[1] += green.each[i];
        e->light[2] += blue.each[i];
        e->hits += 1.0f;
    }
}

/* Draws BUNDLE pixels from number `item` on, which form a block. */
FUNCTION void draw_pixels(CONTEXT, uint item)
{
    const shot *s = &ARG(shot);
    uint tile = (uint)((s->first_tile + (ulong)(item / TILE_PIXELS) * s->tile_step) % s->tiles);
    uint within = item % TILE_PIXELS;
    uint left = tile % s->tiles_across * TILE_SIDE + even_bits(within);
    uint top = tile / s->tiles_across * TILE_SIDE + even_bits(within >> 1);
    if (left >= s->width || top >= s->height) return;
    exposure film[BUNDLE] = {{{0.0f, 0.0f, 0.0f}, 0.0f}};
    for (uint n = 0; n < s->samples; n++)
        expose(ctx, left, top, n * BUNDLE, film);
    for (uint i = 0; i < BUNDLE; i++) {
        uint x = left + even_bits(i), y = top + even_bits(i >> 1);
        if (x < s->width && y < s->height) SET(pixels, y * s->width + x, develop(s, film[i]));
    }
}
