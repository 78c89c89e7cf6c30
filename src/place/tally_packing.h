/* An exact tally as bytes, which depend only on its values and leave out what is empty.
 * `sums` are those of the slices that filled it, and no slice may be under way. */
#ifndef PLACE_TALLY_PACKING_H
#define PLACE_TALLY_PACKING_H

#include "base/packing.h"
#include "place/launch.h"

/* With `take`, it is left empty. */
lf_status tally_pack(const launch *l, const char *name, __int128 *sums, bool take, packer *out,
                     lf_error *err);

/* Adds a packed tally of the same size to it. */
lf_status tally_unpack(const launch *l, const char *name, __int128 *sums, unpacker *in,
                       lf_error *err);

#endif
