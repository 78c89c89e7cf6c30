/* Keeps each photon's ledger of what it did in each medium, and records those that are detected. */

FUNCTION uint ledger_words(CONTEXT)
{
    return (uint)ARG(ledger_rows) * ARG(world).recorded_media;
}

FUNCTION void ledger_open(CONTEXT, ulong number)
{
    if (!ARG(detects) && !HAS(WAYPOINTS)) return;
    OWN(notes, RECORD_NUMBER) = (uint)number;
    OWN(notes, RECORD_NUMBER + 1) = (uint)(number >> 32);
    KEEP_ROLLED for (uint i = 0; i < ledger_words(ctx); i++) OWN(notes, SCRATCH_LEDGER + i) = 0;
}

FUNCTION void ledger_add(CONTEXT, int row, uint label, float value)
{
    if (ARG(ledger_rows) <= row) return;
    uint word = SCRATCH_LEDGER + (uint)row * ARG(world).recorded_media + label - 1;
    OWN(notes, word) = float_bits(bits_float(OWN(notes, word)) + value);
}

/* Call it before the label changes. */
FUNCTION void ledger_post(CONTEXT, photon *p)
{
    if (in_tissue(ctx, p)) {
        ledger_add(ctx, LEDGER_PATHS, p->label, p->path);
        ledger_add(ctx, LEDGER_SCATTERS, p->label, p->scatters);
        ledger_add(ctx, LEDGER_MOMENTUM, p->label, p->momentum);
    }
    p->path = p->scatters = p->momentum = 0.0f;
}

FUNCTION bool within_aperture(float4 aperture, vec3 direction, vec3 normal)
{
    vec3 axis = vector(aperture.x, aperture.y, aperture.z);
    vec3 across = cross3(direction, dot3(axis, axis) > 0.0f ? axis : normal);
    return aperture.w < 0.0f ||
           (dot3(direction, axis) <= 0.0f && minf(dot3(across, across), 1.0f) <= aperture.w);
}

/* The number of the first detector that holds `at` and accepts the light, or 0. */
FUNCTION int detector_at(CONTEXT, const photon *p, vec3 at, vec3 direction)
{
    uint count = (uint)LEN(detectors) / (HAS(APERTURE) ? 2 : 1);
    KEEP_ROLLED for (uint i = 0; i < count; i++)
    {
        float4 d = AT(detectors, i); /* The centre and the squared radius. */
        vec3 offset = moved(at, vector(d.x, d.y, d.z), -1.0f);
        if (dot3(offset, offset) < d.w &&
            (!HAS(APERTURE) ||
             within_aperture(AT(detectors, count + i), direction, geometry_normal(p))))
            return (int)i + 1;
    }
    return 0;
}

FUNCTION void put_vector(GLOBAL uint *words, vec3 v)
{
    words[0] = float_bits(v.x);
    words[1] = float_bits(v.y);
    words[2] = float_bits(v.z);
}

FUNCTION void open_record(CONTEXT, const photon *p, GLOBAL uint *words, vec3 at, float weight)
{
    words[RECORD_NUMBER] = OWN(notes, RECORD_NUMBER);
    words[RECORD_NUMBER + 1] = OWN(notes, RECORD_NUMBER + 1);
    words[RECORD_ORIGIN] = origin_of(ctx, p);
    words[RECORD_WEIGHT] = float_bits(weight);
    put_vector(words + RECORD_POSITION, at);
}

FUNCTION void record(CONTEXT, photon *p, int detector, vec3 at, vec3 direction)
{
    ledger_post(ctx, p);
    GLOBAL uint *words = APPEND(records);
    open_record(ctx, p, words, at, p->weight);
    words[RECORD_DETECTOR] = (uint)detector;
    words[RECORD_LAUNCH_WEIGHT] = float_bits(p->launch_weight);
    words[RECORD_TIME] = float_bits(p->epoch + p->clock);
    put_vector(words + RECORD_DIRECTION, direction);
    KEEP_ROLLED for (uint i = 0; i < ledger_words(ctx); i++) words[RECORD_LEDGER + i] =
        OWN(notes, SCRATCH_LEDGER + i);
}
