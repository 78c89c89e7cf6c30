/* An item is a pixel. Where a thread traces a bundle of rays, one item draws for its neighbours. */
#include "spheres/kernel/layout.h"

#include "spheres/kernel/wide.h"

#include "spheres/kernel/trace.h"

#include "spheres/kernel/sampling.h"

#include "spheres/kernel/shade.h"

/* clang-format off */
KERNEL(render, VALUE(shot, shot), CONSTANT(int, brute_force), TABLE(float4, boxes),
       TABLE(float4, spheres), TABLE(uint, colours), OUT(uint, pixels))
/* clang-format on */
{
    if (ITEM % BUNDLE == 0) draw_pixels(ctx, (uint)ITEM);
}
