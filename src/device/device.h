/* The function table behind which the back ends differ. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include <lightfast/device.h>

typedef enum device_kind { DEVICE_CPU, DEVICE_CUDA, DEVICE_OPENCL } device_kind;
typedef enum simd_level { SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512, SIMD_LEVELS } simd_level;

typedef struct device_buffer {
    void *handle; /* What a kernel is passed. On the CPU, the memory itself. NULL if empty. */
    size_t bytes;
    bool borrowed;
} device_buffer;

enum { DEVICE_MAX_ARGUMENTS = 96 };

typedef struct device_arguments {
    const void *values[DEVICE_MAX_ARGUMENTS]; /* For a buffer, the address of its handle. */
    size_t sizes[DEVICE_MAX_ARGUMENTS];
    unsigned count;
} device_arguments;

typedef void cpu_entry(const void *const *arguments, unsigned thread, unsigned threads);

typedef struct group_shape {
    unsigned size;
    unsigned per_unit; /* How many should be resident at once, which limits their registers. */
} group_shape;

typedef struct device_kernel {
    void *module, *function;
    cpu_entry *native;
    group_shape shape;
    unsigned groups; /* As many as the device runs at once. */
} device_kernel;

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
    void (*release)(lf_device *device, device_buffer buffer);
    lf_status (*write)(lf_device *device, void *handle, const void *from, size_t bytes,
                       lf_error *err);
    lf_status (*read)(lf_device *device, void *handle, void *to, size_t bytes, lf_error *err);

    /* The CPU has none of these three: its kernels are built in. A kernel is called `entry`. */
    lf_status (*compile)(lf_device *device, const char *text, group_shape shape,
                         device_binary *binary, lf_error *err);
    lf_status (*load)(lf_device *device, device_binary binary, device_kernel *kernel,
                      lf_error *err);
    void (*unload)(lf_device *device, device_kernel *kernel);

    /* Returns when the kernel has finished. */
    lf_status (*launch)(lf_device *device, const device_kernel *kernel, unsigned groups,
                        const device_arguments *arguments, lf_error *err);
} device_ops;

struct lf_device {
    const device_ops *ops;
    device_kind kind;
    lf_device_info info;
    lf_error note;
    simd_level simd;
    unsigned max_group_size;

    size_t group_memory_bytes;
    void *driver;                 /* The back end's own. */
    struct loaded_kernel *loaded; /* Kept until the device closes. */
};

extern const device_ops cpu_ops, cuda_ops, opencl_ops;

/* A zeroed buffer. */
lf_status device_allocate(lf_device *device, size_t bytes, device_buffer *out, lf_error *err);
/* Gives the device a table. The CPU borrows it, so it must outlive the buffer. */
lf_status device_share(lf_device *device, const void *data, size_t bytes, device_buffer *out,
                       lf_error *err);
void device_release(lf_device *device, device_buffer *buffer);

/* The kernel for `text`: from memory, from the cache on disk, or from the compiler. */
lf_status device_build(lf_device *device, const char *text, group_shape shape,
                       device_kernel *kernel, lf_error *err);
void device_unload_all(lf_device *device);

#endif
