#include "place/source.h"

/* The build embeds these. */
extern const char cpu_text[], cpu_head_text[], cpu_tally_text[], cpu_words_text[], cpu_entry_text[];
extern const char gpu_head_text[], gpu_tally_text[], gpu_words_text[], gpu_entry_text[];
extern const char cuda_text[], opencl_text[];

const kernel_frame cpu_frame = {cpu_text, cpu_head_text, cpu_tally_text, cpu_words_text,
                                cpu_entry_text};
const kernel_frame cuda_frame = {cuda_text, gpu_head_text, gpu_tally_text, gpu_words_text,
                                 gpu_entry_text};
const kernel_frame opencl_frame = {opencl_text, gpu_head_text, gpu_tally_text, gpu_words_text,
                                   gpu_entry_text};
