/* The names of OpenCL's errors, which its drivers do not give. */
#ifndef DEVICE_OPENCL_ERRORS_H
#define DEVICE_OPENCL_ERRORS_H

const char *opencl_error_name(int code);

#endif
