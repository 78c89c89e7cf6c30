/* The kernel's own arithmetic of cells, for the host. */
#ifndef PHOTON_CELLS_H
#define PHOTON_CELLS_H

#include "device/prelude/cpu.h"
#include "photon/kernel/layout.h"

#include "photon/kernel/cells.h"

#endif
