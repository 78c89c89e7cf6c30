/* Finds the nearest sphere for each pixel of a picture 960 wide, by scanning them all. Centres are
 * within the unit cube, and w is the radius in tenths of its side. */
KERNEL(nearest, TABLE(float4, spheres), OUT(int, seen))
{
    uint pixel = (uint)ITEM;
    float x = (float)(pixel % 960) * (1.0f / 960), y = (float)(pixel / 960) * (1.0f / 720);
    float nearest = INFINITY;
    int found = -1;
    EACH (j, spheres) {
        float4 s = AT(spheres, j);
        float dx = x - s.x, dy = y - s.y;
        float inside = fmaf(-dx, dx, fmaf(-dy, dy, 0.01f * s.w * s.w));
        if (inside > 0) {
            float depth = s.z - sqrtf(inside);
            if (depth < nearest) nearest = depth, found = (int)j;
        }
    }
    SET(seen, ITEM, found);
}
