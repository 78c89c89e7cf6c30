/* A filter: neighbouring items read overlapping stretches of `signal`, which is longer than the
 * output by the number of weights. */
KERNEL(stencil, TABLE(float, weights), TABLE(float, signal), OUT(float, filtered))
{
    float sum = 0;
    EACH (j, weights)
        sum = fmaf(AT(weights, j), AT(signal, (uint)ITEM + j), sum);
    SET(filtered, ITEM, sum);
}
