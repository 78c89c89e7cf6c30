/* The function table behind which the back ends differ. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include <lightfast/device.h>

typedef enum device_kind { DEVICE_CPU, DEVICE_CUDA, DEVICE_OPENCL } device_kind;
typedef enum simd_level { SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512, SIMD_LEVELS } simd_level;

typedef struct device_buffer {
    void *handle; /* What a kernel is passed. On the CPU, the memory itself. nullptr if empty. */
    size_t bytes;
    bool borrowed;
    bool on_host; /* The host may use the handle too. */
    bool from_malloc;
} device_buffer;

enum { DEVICE_MAX_ARGUMENTS = 128, DEVICE_SPARES = 48 };

typedef struct device_arguments {
    const void *values[DEVICE_MAX_ARGUMENTS]; /* For a buffer, the address of its handle. */
    size_t sizes[DEVICE_MAX_ARGUMENTS];
    unsigned count;
    bool untimed;          /* The launch may leave its time at 0, which saves microseconds. */
    size_t pool_bytes;     /* Of each group's memory, beyond what the program declares. */
    unsigned most_threads; /* Unless it is 0, the CPU shares the groups among no more. */
} device_arguments;

typedef void cpu_entry(const void *const *arguments, unsigned thread, unsigned threads);

typedef struct group_shape {
    unsigned size;
    /* How many should be resident at once, which limits their registers. 0 leaves it open. */
    unsigned per_unit;
} group_shape;

typedef struct build_options {
    group_shape shape;
    bool rough; /* Subnormals may be zero, and division and roots a little off. */
} build_options;

typedef struct device_kernel {
    void *module, *function;
    cpu_entry *native;
    build_options options;
} device_kernel;

/* What the compiler made of a kernel. A back end that cannot tell gives -1. */
typedef struct kernel_facts {
    unsigned resident; /* Groups on one unit at a time. OpenCL can only estimate it. */
    int registers, spilled_bytes;
} kernel_facts;

typedef struct device_binary {
    char *data;
    size_t size;
} device_binary;

typedef struct device_ops {
    /* Fills in the info of device `index`. Past the last it gives LF_ERR_INPUT, and for a driver
     * that is there but unusable, LF_ERR_DEVICE. */
    lf_status (*describe)(unsigned index, lf_device_info *info, lf_error *err);
    lf_status (*open)(lf_device *device, unsigned index, lf_error *err);
    void (*close)(lf_device *device);

    lf_status (*allocate)(lf_device *device, size_t bytes, void **handle,
                          lf_error *err); /* Zeroed. */
    /* Only CUDA: the host's memory, which kernels can reach. */
    lf_status (*allocate_on_host)(lf_device *device, size_t bytes, void **handle, lf_error *err);
    void (*release)(lf_device *device, device_buffer buffer);
    lf_status (*write)(lf_device *device, void *handle, const void *from, size_t bytes,
                       lf_error *err);
    lf_status (*read)(lf_device *device, void *handle, void *to, size_t bytes, lf_error *err);
    /* Within the device. A nullptr `from` clears. */
    lf_status (*copy)(lf_device *device, void *to, void *from, size_t bytes, lf_error *err);

    /* A view of a buffer as unsigned texels of 1, 2, 4, 8 or 16 bytes. The CPU has none. */
    lf_status (*texture_new)(lf_device *device, device_buffer buffer, size_t texel_bytes,
                             void **texture, lf_error *err);
    void (*texture_free)(lf_device *device, void *texture);
    /* Only CUDA, whose constant memory is the array `constant_pool` in the kernel's module. */
    lf_status (*fill_constants)(lf_device *device, const device_kernel *kernel, size_t offset,
                                device_buffer from, lf_error *err);

    /* A kernel is called `entry`. Several threads may call these two at once. */
    lf_status (*compile)(lf_device *device, const char *text, build_options options,
                         device_binary *binary, lf_error *err);
    lf_status (*load)(lf_device *device, device_binary binary, device_kernel *kernel,
                      lf_error *err);
    void (*unload)(lf_device *device, device_kernel *kernel);
    /* No group is resident if the kernel cannot run with that pool. */
    kernel_facts (*inspect)(lf_device *device, const device_kernel *kernel, size_t pool_bytes);

    /* Returns when the kernel has finished, with its time by the device's own clock. */
    lf_status (*launch)(lf_device *device, const device_kernel *kernel, unsigned groups,
                        const device_arguments *arguments, double *ms, lf_error *err);
} device_ops;

typedef struct device_limits {
    unsigned group_size;
    size_t declared_bytes; /* Of a group's memory, in arrays that the program declares. */
    size_t group_bytes;    /* Of those and the pool together. */
    size_t constant_bytes;
    unsigned constant_tables;
    size_t texels;            /* 0 if there are no textures. */
    unsigned missing_texels;  /* The sum of the sizes, in bytes, that a texel cannot have. */
    size_t texture_alignment; /* Of a buffer's address, where it has one. */
    bool doubles;             /* And 64-bit atomics, with which to add them. */
    bool wide_adds; /* A warp's atomic adds to 32 neighbouring bytes cost as much as one. */
    bool warps;     /* Threads can find others in their warp that hold the same value. */
} device_limits;

struct lf_device {
    const device_ops *ops;
    device_kind kind;
    lf_device_info info;
    lf_error note;
    bool named;
    unsigned index, cpu_threads; /* Within its back end; as they were asked for. */
    lf_device *before, *after;   /* The one that fell back to it, and the one that it falls to. */
    simd_level simd;
    device_limits limits;
    void *driver;                         /* The back end's own. */
    struct loaded_kernel *_Atomic loaded; /* Kept until the device closes. */
    device_buffer spares[DEVICE_SPARES];  /* Released, and kept for reuse. The oldest is first. */
    size_t spare_count, spare_bytes;
};

extern const device_ops cpu_ops, cuda_ops, opencl_ops;

/* The CPU's, or 0 for a GPU: what parallel_for() takes for the host's part of a device's work. */
static inline unsigned device_threads(const lf_device *device)
{
    return device->kind == DEVICE_CPU ? device->info.units : 0;
}

/* A zeroed buffer. */
lf_status device_allocate(lf_device *device, size_t bytes, device_buffer *out, lf_error *err);
/* The host's memory, not cleared. CUDA pins it if asked and able, and then copies much faster. */
lf_status device_allocate_on_host(lf_device *device, size_t bytes, bool pinned, device_buffer *out,
                                  lf_error *err);
/* A word at 0, for a kernel to set now and then. It is on the host if the device allows. */
lf_status device_allocate_flag(lf_device *device, device_buffer *out, lf_error *err);
/* Gives the device a table. The CPU borrows it, so it must outlive the buffer. */
lf_status device_share(lf_device *device, const void *data, size_t bytes, device_buffer *out,
                       lf_error *err);
void device_release(lf_device *device, device_buffer *buffer);
void device_free_spares(lf_device *device);

/* The kernel for `text`: from memory, from the cache on disk, or from the compiler. Several
 * threads may call it at once. A text that the compiler refuses gives LF_ERR_INPUT and its log. */
lf_status device_build(lf_device *device, const char *text, build_options options,
                       device_kernel *kernel, lf_error *err);
void device_unload_all(lf_device *device);

/* For the back ends: keeps the lines of a compiler's log that tell of errors. */
lf_status compiler_refuses(const char *compiler, const char *log, lf_error *err);

#endif
