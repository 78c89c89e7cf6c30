/* faults.c with no branch: it counts the sign bits, so a height of exactly 0 may differ. */
KERNEL(faults_branchless, TABLE(float4, planes), TABLE(float4, points), OUT(int, height))
{
    float4 p = AT(points, ITEM);
    uint below = 0;
    EACH (j, planes) {
        float4 q = AT(planes, j);
        union {
            float value;
            uint bits;
        } side = {fmaf(p.x, q.x, fmaf(p.y, q.y, fmaf(p.z, q.z, q.w)))};
        below += side.bits >> 31;
    }
    SET(height, ITEM, (int)(LEN(planes) - 2 * below));
}
