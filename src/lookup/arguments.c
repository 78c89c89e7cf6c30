#include "lookup/arguments.h"

#include <stdio.h>

void give_array(launch *l, const char *name, lf_array array)
{
    /* A launch that was kept has an array of this shape in place, and needs only the address. */
    launch_argument *kept = &l->arguments[launch_index(l, name)];
    if (kept->buffer.borrowed && !kept->texture)
        kept->buffer.handle = array.data;
    else
        launch_bind(l, (lf_argument){name, array.data, array.length, array.on_device},
                    lf_scalar_size(array.scalar));
}

void give_output(launch *l, const char *name, lf_array array)
{
    if (array.on_device)
        give_array(l, name, array);
    else
        launch_output(l, name, array.data, array.length, lf_scalar_size(array.scalar));
}

argument_name name_by_width(const char *stem, lf_array array)
{
    argument_name name;
    snprintf(name.text, sizeof name.text, "%s%zu", stem, 8 * lf_scalar_size(array.scalar));
    return name;
}

uint32_t index_sign(lf_scalar scalar)
{
    static const uint32_t signs[LF_FLOAT32] = {
        [LF_INT8] = 1u << 7, [LF_INT16] = 1u << 15, [LF_INT32] = 1u << 31};
    return signs[scalar];
}

void give_indices(call *c, launch *l, lf_array index)
{
    c->sign = index_sign(index.scalar);
    launch_value(l, "sign", &c->sign, sizeof c->sign);
    give_array(l, name_by_width("index", index).text, index);
}
