/* Writes what launch_adopt and launch_slice do, for one placement and any lengths. */
#include "place/emit_host.h"

static const char shape_text[] =
    "\nstatic array_shape shape_of(host *h, size_t length)\n"
    "{\n"
    "    array_shape shape;\n"
    "    memset(&shape, 0, sizeof shape);\n"
    "    shape.length = (unsigned)length;\n"
    "    if (shape.length != length) fail(h, -1, \"an array is too long\");\n"
    "    return shape;\n"
    "}\n";

static const char take_text[] =
    "\n/* Gives the offset of an array in memory that several share. */\n"
    "static unsigned take(size_t *used, size_t bytes)\n"
    "{\n"
    "    size_t offset = (*used + 15) / 16 * 16;\n"
    "    *used = offset + bytes;\n"
    "    return (unsigned)offset;\n"
    "}\n";

static const char slices_text[] =
    "\n/* Lower this if a display driver's watchdog ends long launches. */\n"
    "#define MOST_ITEMS_IN_A_LAUNCH (1u << 30)\n"
    "\nstatic int next_slice(slice *work, uint64_t items)\n"
    "{\n"
    "    work->first_item += work->items;\n"
    "    uint64_t left = items - work->first_item;\n"
    "    work->items = left < MOST_ITEMS_IN_A_LAUNCH ? (unsigned)left : MOST_ITEMS_IN_A_LAUNCH;\n"
    "    return %s\n"
    "}\n"
    "\nstatic unsigned groups_for(const host *h, slice work)\n"
    "{\n"
    "    const unsigned batch = GROUP_SIZE * ITEMS_PER_THREAD;\n"
    "    unsigned wanted = work.items / batch + (work.items %% batch + GROUP_SIZE - 1) / "
    "GROUP_SIZE;\n"
    "    return %s ? h->resident : wanted;\n"
    "}\n";

static const choice *choices(const emission *e)
{
    return e->launch->variant.recipe.placement.of;
}

static tally_types types_of(const emission *e, size_t i)
{
    return recipe_tally_types(&e->launch->signature, &e->launch->variant.recipe, i);
}

static bool has_words(const emission *e, size_t i)
{
    return e->parameters[i].role == LF_TALLY && !types_of(e, i).direct;
}

static bool is_table_in(const emission *e, size_t i, unsigned way)
{
    return e->parameters[i].role == LF_TABLE && choices(e)[i].way == way;
}

bool emit_has_table(const emission *e, unsigned way)
{
    for (size_t i = 0; i < e->launch->signature.count; i++)
        if (is_table_in(e, i, way)) return true;
    return false;
}

bool emit_is_number(const lf_parameter *p)
{
    return p->role == LF_VALUE && !*p->type.fields->path;
}

const char *emit_c_type(const lf_parameter *p)
{
    static const char *const names[] = {"int8_t",   "uint8_t", "int16_t",  "uint16_t", "int32_t",
                                        "uint32_t", "int64_t", "uint64_t", "float",    "double"};
    for (size_t f = 1; f < p->type.field_count; f++)
        if (p->type.fields[f].scalar != p->type.fields->scalar) return "void";
    return names[p->type.fields->scalar];
}

static const char *ending_of(const launch_argument *a, const void *value)
{
    return value == &a->buffer.handle  ? "buffer"
           : value == &a->shape        ? "shape"
           : value == &a->words.handle ? "words"
           : value == &a->texture      ? "texture"
           : value == a->value         ? ""
                                       : nullptr;
}

/* Each is known by its address in the engine's own list, so the two orders cannot part. */
size_t emit_operands(const emission *e, emit_operand operands[DEVICE_MAX_ARGUMENTS])
{
    launch l = *e->launch;
    for (size_t i = 0; i < l.signature.count; i++)
        l.arguments[i].value = &l.arguments[i].value; /* Two may have been given one variable. */
    slice work = {};
    device_arguments list;
    launch_list_arguments(&l, &work, &list);
    size_t last = SIZE_MAX;
    for (size_t k = 0; k < list.count; k++) {
        emit_operand *o = &operands[k];
        *o = (emit_operand){.size = list.sizes[k]};
        if (list.values[k] == &work) *o = (emit_operand){.name = "work", .starts_line = true};
        for (size_t i = 0; i < l.signature.count; i++) {
            const char *ending = ending_of(&l.arguments[i], list.values[k]);
            if (!ending) continue;
            snprintf(o->name, sizeof o->name, "%.47s_%s", e->parameters[i].name, ending);
            if (!*ending && !emit_is_number(&e->parameters[i]))
                o->behind = &e->launch->signature.arguments[i];
            o->starts_line = i != last;
            last = i;
        }
    }
    return list.count;
}

static void put_head(const emission *e)
{
    const signature *sig = &e->launch->signature;
    fputs("\n/* Runs the kernel for each ITEM below `items`, on arrays in the host's memory. A "
          "length counts\n"
          " * entries. Outputs keep the entries that no item sets, and tallies are added to. It "
          "gives 0, or\n"
          " * else an error code after a message on stderr. */\n",
          e->out);
    int indent = fprintf(e->out, "int %s_run(", sig->name);
    fputs("uint64_t items", e->out);
    for (size_t i = 0; i < sig->count; i++) {
        const lf_parameter *p = &e->parameters[i];
        bool is_read = (p->role == LF_TABLE || p->role == LF_VALUE) && !emit_is_number(p);
        fprintf(e->out, ",\n%*s%s%s %s%s_", indent, "", is_read ? "const " : "", emit_c_type(p),
                emit_is_number(p) ? "" : "*", p->name);
        if (*p->type.fields->path)
            write_format(&(writer){e->out, sig}, " /* %T, %d bytes */", &sig->arguments[i],
                         (int)p->type.size);
        if (p->role != LF_VALUE) fprintf(e->out, ", size_t %s_length", p->name);
    }
    fputs(")\n{\n    host state, *h = &state;\n    memset(h, 0, sizeof *h);\n    open_device(h);\n",
          e->out);
}

static void put_table(const emission *e, const emit_dialect *dialect, size_t i)
{
    const char *name = e->parameters[i].name;
    size_t size = e->parameters[i].type.size;
    if (is_table_in(e, i, TABLE_TILED))
        fprintf(e->out,
                "    %1$s_shape.extent = %2$u; /* Entries in a tile. */\n"
                "    %1$s_shape.offset = take(&h->pool_bytes, %1$s_shape.extent * %3$zu);\n",
                name, variant_tile(&e->launch->variant), size);
    else if (recipe_stages(&e->launch->variant.recipe, i))
        fprintf(e->out, "    %1$s_shape.offset = take(&h->pool_bytes, %1$s_bytes);\n", name);
    if (is_table_in(e, i, TABLE_TEXTURE))
        fprintf(e->out,
                "    image %1$s_texture = new_texture(h, %1$s_buffer, %1$s_bytes, %2$zu);\n", name,
                texel_bytes(size));
    if (is_table_in(e, i, TABLE_CONSTANT) && dialect->places_constants)
        fprintf(e->out,
                "    %1$s_shape.offset = take(&h->constant_bytes, %1$s_bytes);\n"
                "    to_constant(h, %1$s_shape.offset, %1$s_, %1$s_bytes);\n",
                name);
}

static void put_tally(const emission *e, size_t i)
{
    const char *name = e->parameters[i].name;
    choice c = choices(e)[i];
    size_t near = lf_scalar_size(types_of(e, i).near);
    fprintf(e->out,
            "    %1$s_shape.extent = %1$s_shape.length;\n"
            "    %1$s_shape.ways = %2$u; /* Copies in the device's memory. */\n",
            name, c.copies);
    if (c.way & TALLY_SHARED)
        fprintf(e->out, "    %1$s_shape.offset = take(&h->pool_bytes, %1$s_length * %2$zu);\n",
                name, near);
    if (c.way & TALLY_WINDOW)
        fprintf(e->out,
                "    %1$s_shape.mode = %2$u; /* Slots in the window: a power of two. */\n"
                "    %1$s_shape.offset = take(&h->pool_bytes, %1$s_shape.mode * %3$zu);\n",
                name, c.slots, near + sizeof(int));
    if (has_words(e, i))
        fprintf(
            e->out,
            "    buffer %1$s_words = new_buffer(h, NULL, %1$s_length * %1$s_shape.ways * %2$zu);\n",
            name, lf_scalar_size(types_of(e, i).word));
}

static void put_array(const emission *e, const emit_dialect *dialect, size_t i)
{
    const lf_parameter *p = &e->parameters[i];
    fprintf(e->out,
            "\n    size_t %1$s_bytes = %1$s_length * %2$zu;\n"
            "    buffer %1$s_buffer = new_buffer(h, %1$s_, %1$s_bytes);\n"
            "    array_shape %1$s_shape = shape_of(h, %1$s_length);\n",
            p->name, p->type.size);
    if (p->role == LF_TABLE) put_table(e, dialect, i);
    if (p->role == LF_TALLY) put_tally(e, i);
}

static void put_end_of_array(const emission *e, size_t i)
{
    const lf_parameter *p = &e->parameters[i];
    if (p->role != LF_TABLE)
        fprintf(e->out, "    read_back(h, %1$s_, %1$s_buffer, %1$s_bytes);\n", p->name);
    if (is_table_in(e, i, TABLE_TEXTURE)) fprintf(e->out, "    release(%s_texture);\n", p->name);
    if (has_words(e, i)) fprintf(e->out, "    release(%s_words);\n", p->name);
    fprintf(e->out, "    release(%s_buffer);\n", p->name);
}

static void put_helpers(const emission *e, const emit_dialect *dialect)
{
    const launch *l = e->launch;
    bool gathers = false, has_arrays = false;
    for (size_t i = 0; i < l->signature.count; i++) {
        gathers |= has_words(e, i);
        has_arrays |= e->parameters[i].role != LF_VALUE;
    }
    if (has_arrays) fputs(shape_text, e->out);
    if (recipe_uses_pool(&l->signature, &l->variant.recipe) ||
        (dialect->places_constants && emit_has_table(e, TABLE_CONSTANT)))
        fputs(take_text, e->out);
    fprintf(e->out, slices_text,
            gathers ? "left || !work->gathers++; /* One more launch sums the tallies' copies. */"
                    : "left != 0;",
            choices(e)[KNOB_GRID].way == GRID_FULL ? "!wanted" : "!wanted || wanted > h->resident");
}

void emit_host(const emission *e, const emit_dialect *dialect)
{
    size_t count = e->launch->signature.count;
    put_helpers(e, dialect);
    put_head(e);
    for (size_t i = 0; i < count; i++)
        if (e->parameters[i].role != LF_VALUE) put_array(e, dialect, i);
    fputs("\n    slice work;\n"
          "    memset(&work, 0, sizeof work);\n"
          "    prepare_kernel(h);\n"
          "    while (!h->error && next_slice(&work, items)) {\n",
          e->out);
    dialect->put_launch(e);
    fputs("    }\n\n", e->out);
    for (size_t i = 0; i < count; i++)
        if (e->parameters[i].role != LF_VALUE) put_end_of_array(e, i);
    fputs("    return close_device(h);\n}\n", e->out);
}
