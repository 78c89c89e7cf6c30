/* How far a point lies above a plane. The order of the operations is part of the planet. */
FUNCTION float above_plane(float x, float y, float z, float4 plane)
{
    return fused(x, plane.x, fused(y, plane.y, fused(z, plane.z, plane.w)));
}

FUNCTION uint batch_size(plane_span span, uint first)
{
    return span.end - first < span.batch ? span.end - first : span.batch;
}
