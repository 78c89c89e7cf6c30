/* What the host and the look-up kernels agree on. */
#ifndef LOOKUP_KERNEL_LAYOUT_H
#define LOOKUP_KERNEL_LAYOUT_H

/* Entries go in blocks. On the CPU a block is an item. On a GPU a warp's items share it. */
enum { BLOCK_ENTRIES = 256, GPU_SHARERS = 32 };

enum { MODE_RAISE, MODE_CLIP, MODE_WRAP };

#endif
