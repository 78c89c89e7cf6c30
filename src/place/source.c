#include "place/source.h"

/* The build embeds these. */
extern const char cuda_prelude_text[], opencl_prelude_text[], gpu_head_text[], gpu_entry_text[];

const kernel_frame cuda_frame = {cuda_prelude_text, gpu_head_text, gpu_entry_text};
const kernel_frame opencl_frame = {opencl_prelude_text, gpu_head_text, gpu_entry_text};
