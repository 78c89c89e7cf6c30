/* A curve that fills the sphere, so that any run of points along it is a compact patch. */
#ifndef PLANET_CURVE_H
#define PLANET_CURVE_H

#include <lightfast/error.h>

#include <stdint.h>

/* Lists the points' numbers in the curve's order, but for swaps among a few neighbours. */
lf_status curve_order(const float *points, uint32_t count, unsigned threads, uint32_t *order,
                      lf_error *err);

#endif
