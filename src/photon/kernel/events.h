/* The rare events of a photon's life: launch, entry, interfaces, roulette and its end. */

/* The stage of a photon that has just turned or changed its cell. */
#define UNDER_WAY (IS_MESH ? AIMING : FLYING)

FUNCTION long to_total(float weight)
{
    return (long)fused(weight, (float)(1L << TOTAL_BITS), with_sign(0.5f, weight));
}

FUNCTION void add_weight(CONTEXT, int total, float weight)
{
    SUM(total, to_total(weight));
}

/* Starts a new ray along `d` from a distance along the old one. */
FUNCTION void turn(CONTEXT, photon *p, float at, vec3 d)
{
    geometry_turn(ctx, p, at, d);
    set_heading(p, d);
    p->scatter_at -= at;
    p->entered_at -= at;
    p->stage = UNDER_WAY;
}

/* The optical depth that is left before the next scattering carries over. */
FUNCTION void enter(CONTEXT, photon *p, side s)
{
    if (ARG(ledger_rows)) ledger_post(ctx, p);
    float depth = (p->scatter_at - p->entered_at) * inverse(p->free_path);
    p->scatter_at = fused(depth, s.medium.free_path, p->entered_at);
    p->label = s.label;
    p->decay = s.medium.decay;
    p->free_path = s.medium.free_path;
    p->g = s.medium.g;
    p->n = s.medium.n;
    p->stage = UNDER_WAY;
    geometry_pass(ctx, p);
}

FUNCTION void begin(CONTEXT, photon *p, ulong item)
{
    ulong number = HAS(ERRANDS) ? AT(errands, item).number : item;
    seed_stream(p, HAS(ERRANDS) ? AT(errands, item).seed : ARG(seed), number);
    ledger_open(ctx, item);
    if (HAS(RETRACE)) p->item = (uint)item;
    if (HAS(EMITTERS)) p->source = (uint)(number % LEN(emitters));
    p->stage = LAUNCHING;
}

/* Light that does not enter ends as light that escaped, or is drawn again. It may then come from
 * any source, so that each has the share of the photons that it has of the light that enters. */
FUNCTION void turn_away(CONTEXT, photon *p, int total)
{
    bool ends = ARG(world).count_lost_light && p->launch_weight != 0.0f;
    SUM(TOTAL_REDRAWS, !ends);
    add_weight(ctx, total, p->launch_weight);
    p->weight = p->launch_weight;
    p->stage = ends ? ESCAPED : LAUNCHING;
    if (HAS(EMITTERS) && !ends && LEN(emitters) > 1)
        p->source = (uint)((ulong)draw_bits(p) * LEN(emitters) >> 32);
}

/* Until it enters, a photon has no weight to deposit and an index of 0, which stops its clock. */
FUNCTION void launch_once(CONTEXT, photon *p)
{
    emission e = emit(ctx, p);
    set_heading(p, e.direction);
    p->launch_weight = e.weight;
    p->weight = p->unabsorbed_weight = p->halvings = p->absorbed = 0.0f;
    p->entered_at = p->booked = p->clock = p->path = p->epoch = p->absorbed_before = 0.0f;
    p->label = 0;
    p->decay = p->n = 0.0f;
    p->g = 1.0f;
    p->free_path = CLEAR_PATH;
    p->scatter_at = CLEAR_PATH * draw_exponential(p);
    if (ARG(gated)) open_gate(ctx, p, ARG(world).time.first_gate);
    p->stage = MISSED;
    if (e.weight != 0.0f) geometry_start(ctx, p, e);
}

FUNCTION void launch(CONTEXT, photon *p)
{
    if (p->stage == MISSED) turn_away(ctx, p, TOTAL_MISSED);
    if (p->stage == LAUNCHING) launch_once(ctx, p);
}

/* The first entry into tissue, from outside or at launch. */
FUNCTION void arrive(CONTEXT, photon *p)
{
    const world *w = &ARG(world);
    side s = geometry_beyond(ctx, p);
    if (w->specular && geometry_has_wall(p)) {
        refraction r = refract_from(w->outside_n, s.medium.n, heading(p), geometry_normal(p));
        if (w->count_lost_light ? draw_uniform(p) < r.reflectance : r.reflectance >= 1.0f) {
            turn_away(ctx, p, TOTAL_SPECULAR);
            return;
        }
        if (!w->count_lost_light) {
            add_weight(ctx, TOTAL_SPECULAR, p->launch_weight * r.reflectance);
            p->launch_weight *= 1.0f - r.reflectance;
        }
        turn(ctx, p, p->entered_at, r.direction);
    }
    p->weight = p->unabsorbed_weight = p->launch_weight;
    p->clock = w->time_outside ? p->path : 0.0f;
    enter(ctx, p, s);
    if (HAS(WAYPOINTS)) note_point(ctx, p, geometry_point(ctx, p, p->entered_at), p->weight);
}

/* Most changes of medium involve no choice, so they need not wait for the end of the turn. */
FUNCTION void change_medium(CONTEXT, photon *p)
{
    side s = geometry_beyond(ctx, p);
    if (!p->label)
        p->stage = s.medium.decay == DECAY_EDGE ? MISSED : s.label ? ENTERING : FLYING;
    else if (s.medium.decay < 0.0f || (ARG(world).reflect && s.medium.n != p->n))
        p->stage = AT_INTERFACE;
    else
        enter(ctx, p, s);
}

FUNCTION void escape(CONTEXT, photon *p, bool by_face, vec3 direction)
{
    p->stage = ESCAPED;
    geometry_escape(ctx, p, by_face);
    if (!ARG(detects)) return;
    vec3 at = geometry_position(ctx, p);
    bool face_detects = by_face && (ARG(world).detected_faces >> geometry_face(p) & 1u);
    int detector = face_detects ? -1 : detector_at(ctx, p, at, direction);
    if (HAS(AIR) && by_face && p->label == ARG(world).recorded_media + 2)
        detector = -2 - (int)geometry_element(p);
    if (detector) record(ctx, p, detector, at, direction);
}

FUNCTION void meet_interface(CONTEXT, photon *p)
{
    const world *w = &ARG(world);
    side s = geometry_beyond(ctx, p);
    bool leaves = s.medium.decay < 0.0f, by_face = s.medium.decay == DECAY_EDGE;
    uint wall = w->reflect ? WALL_FRESNEL : WALL_OPEN;
    if (by_face) wall = w->walls >> WALL_BITS * geometry_face(p) & ((1u << WALL_BITS) - 1);
    if (wall == WALL_CYCLIC) {
        geometry_wrap(ctx, p);
        p->stage = CROSSED;
        return;
    }

    if (HAS(WAYPOINTS)) note_point(ctx, p, geometry_position(ctx, p), p->weight);
    vec3 normal = geometry_normal(p), d = heading(p);
    bool bounces = wall == WALL_MIRROR;
    if (wall == WALL_FRESNEL) {
        refraction r = refract_from(p->n, leaves ? w->outside_n : s.medium.n, d, normal);
        bounces = draw_uniform(p) < r.reflectance;
        d = r.direction;
    }
    if (leaves && !bounces) {
        escape(ctx, p, by_face, d);
        return;
    }
    turn(ctx, p, p->entered_at, bounces ? reflected(heading(p), normal) : d);
    if (bounces)
        geometry_bounce(p);
    else
        enter(ctx, p, s);
}

/* A float sum that is added to at every visit would drift after some ten thousand of them. */
FUNCTION void bank(CONTEXT, photon *p)
{
    turn(ctx, p, p->entered_at, heading(p));
    if (ARG(ledger_rows)) ledger_post(ctx, p);
    p->unabsorbed_weight = p->weight;
    p->absorbed_before += p->absorbed;
    p->epoch += p->clock;
    p->halvings = p->absorbed = p->clock = 0.0f;
    if (ARG(gated)) open_gate(ctx, p, p->gate);
}

/* One photon in ten goes on with the weight of ten. Neither outcome is absorption. */
FUNCTION void play_roulette(CONTEXT, photon *p)
{
    bool survives = draw_uniform(p) < 0.1f;
    if (HAS(WAYPOINTS) && !survives) note_point(ctx, p, geometry_position(ctx, p), p->weight);
    add_weight(ctx, TOTAL_ROULETTE, survives ? -9.0f * p->weight : p->weight);
    p->unabsorbed_weight = p->weight = 10.0f * p->weight;
    p->halvings = 0.0f;
    p->stage = survives ? CROSSED : DROPPED;
}

FUNCTION void finish(CONTEXT, photon *p)
{
    float launched = p->launch_weight,
          absorbed = (p->absorbed_before + p->absorbed) * ARG(world).absorbed_gain * LN2;
    SUM(TOTAL_PHOTONS, 1);
    add_weight(ctx, TOTAL_ABSORBED, absorbed);
    add_weight(ctx, TOTAL_ABSORBED_SQUARED, absorbed * absorbed);
    if (launched != 1.0f) {
        SUM(TOTAL_LAUNCHED, to_total(launched) - to_total(1.0f));
        SUM(TOTAL_LAUNCHED_SQUARED, to_total(launched * launched) - to_total(1.0f));
        SUM(TOTAL_ABSORBED_BY_LAUNCHED, to_total(absorbed * launched) - to_total(absorbed));
    }
    if (HAS(SHARES)) add_to_share(ctx, p, launched, absorbed);
    if (HAS(WAYPOINTS) && p->stage == TIMED_OUT && p->label) note_time_out(ctx, p);
    if (p->stage != DROPPED)
        add_weight(ctx, p->stage == ESCAPED ? TOTAL_ESCAPED : TOTAL_TIMED_OUT, p->weight);
    p->stage = IDLE;
}

FUNCTION void settle(CONTEXT, photon *p)
{
    geometry_release(ctx, p);
    if (p->stage == WEARY) {
        if (needs_banking(ctx, p)) bank(ctx, p);
        p->stage = CROSSED;
        if (is_faint(ctx, p)) play_roulette(ctx, p);
    }
    if (p->stage == AT_INTERFACE) meet_interface(ctx, p);
    if (p->stage == CROSSED) geometry_look(ctx, p);
    if (p->stage == CHANGING || p->stage == FOUND) change_medium(ctx, p);
    if (p->stage >= ESCAPED) finish(ctx, p);
}
