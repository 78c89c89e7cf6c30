/* The physics that a geometry builds on, in the order of its use. */
#include "photon/kernel/vector.h"

#include "photon/kernel/cells.h"
#include "photon/kernel/random.h"

#include "photon/kernel/axes.h"
#include "photon/kernel/booking.h"
#include "photon/kernel/scattering.h"
#include "photon/kernel/source.h"

#include "photon/kernel/routes.h"
