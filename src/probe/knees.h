/* Finds where a curve of cost against size starts to climb. */
#ifndef PROBE_KNEES_H
#define PROBE_KNEES_H

#include <lightfast/probe.h>

void probe_find_knees(lf_probe_curve *curve);

#endif
