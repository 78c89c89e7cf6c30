/* The output grid over a mesh. */

FUNCTION vec3 in_cells(CONTEXT, vec3 at)
{
    const grid *g = &ARG(world).grid;
    return moved(g->centre, at, g->cells_per_unit);
}

/* From a point to the centre of the photon's cell, in cells. */
FUNCTION vec3 to_cell_centre(CONTEXT, const photon *p, vec3 at)
{
    return moved(vector(p->cell_x, p->cell_y, p->cell_z), in_cells(ctx, at), -1.0f);
}

FUNCTION bool within_cell(CONTEXT, const photon *p, vec3 at)
{
    vec3 offset = to_cell_centre(ctx, p, at);
    return most3(absf(offset.x), absf(offset.y), absf(offset.z)) <= 0.5f;
}

FUNCTION void find_cell(CONTEXT, photon *p)
{
    vec3 cell = grid_cell(&ARG(world).grid, in_cells(ctx, origin(p)));
    p->cell_x = cell.x + 0.5f;
    p->cell_y = cell.y + 0.5f;
    p->cell_z = cell.z + 0.5f;
}

/* The distances along the ray to the three walls ahead. */
FUNCTION vec3 cell_walls(CONTEXT, const photon *p)
{
    vec3 offset = to_cell_centre(ctx, p, origin(p));
    vec3 paces = scaled(paces_of(heading(p)), ARG(world).grid.step);
    return vector((offset.x + with_sign(0.5f, p->dx)) * paces.x,
                  (offset.y + with_sign(0.5f, p->dy)) * paces.y,
                  (offset.z + with_sign(0.5f, p->dz)) * paces.z);
}

/* `cells` is 1, or 0 to stay. */
FUNCTION void next_cell(photon *p, axis_flags axis, float cells)
{
    p->cell_x += axis.x ? with_sign(cells, p->dx) : 0.0f;
    p->cell_y += axis.y ? with_sign(cells, p->dy) : 0.0f;
    p->cell_z += axis.z ? with_sign(cells, p->dz) : 0.0f;
}

/* Rounding can take the ray a hair outside the grid. */
FUNCTION uint nearest_within(float centre, uint size)
{
    int coordinate = (int)centre < (int)size - 1 ? (int)centre : (int)size - 1;
    return (uint)(coordinate > 0 ? coordinate : 0);
}

FUNCTION uint output_cell(CONTEXT, const photon *p)
{
    const grid *g = &ARG(world).grid;
    return cell_index(g, false, nearest_within(p->cell_x, g->size_x),
                      nearest_within(p->cell_y, g->size_y), nearest_within(p->cell_z, g->size_z));
}
