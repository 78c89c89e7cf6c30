/* Terrain on a sphere: each plane raises the points on one side of it, and lowers the others. */
KERNEL(faults, TABLE(float4, planes), TABLE(float4, points), OUT(int, height))
{
    float4 p = AT(points, ITEM);
    int h = 0;
    EACH (j, planes) {
        float4 q = AT(planes, j);
        if (fmaf(p.x, q.x, fmaf(p.y, q.y, fmaf(p.z, q.z, q.w))) > 0)
            h++;
        else
            h--;
    }
    SET(height, ITEM, h);
}
