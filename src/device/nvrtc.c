#include "device/nvrtc.h"

#include "base/error.h"
#include "base/library.h"

#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_MAJOR = 12, MAX_ARCHITECTURES = 64, NVRTC_ERROR_COMPILATION = 6 };

/* The newest that the compiler knows and that is not newer than `architecture`, or 0. */
static int nearest_architecture(const nvrtc *compiler, int architecture)
{
    int known[MAX_ARCHITECTURES], count = 0, nearest = 0;
    if (compiler->nvrtcGetNumSupportedArchs(&count) || count > MAX_ARCHITECTURES ||
        compiler->nvrtcGetSupportedArchs(known))
        return 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= architecture && known[i] > nearest) nearest = known[i];
    return nearest;
}

static bool load_major(int major, nvrtc *compiler)
{
    char name[32], in_toolkit[64], builtins[64];
    snprintf(name, sizeof name, "libnvrtc.so.%d", major);
    snprintf(in_toolkit, sizeof in_toolkit, "/usr/local/cuda/lib64/%s", name);
    void *library = library_open((const char *[]){name, in_toolkit, nullptr});
#define BIND(function) library_bind(library, #function, &compiler->function, nullptr)
    if (!(library && BIND(nvrtcVersion) && BIND(nvrtcGetNumSupportedArchs) &&
          BIND(nvrtcGetSupportedArchs) && BIND(nvrtcCreateProgram) && BIND(nvrtcCompileProgram) &&
          BIND(nvrtcGetProgramLogSize) && BIND(nvrtcGetProgramLog) && BIND(nvrtcGetCUBINSize) &&
          BIND(nvrtcGetCUBIN) && BIND(nvrtcGetPTXSize) && BIND(nvrtcGetPTX) &&
          BIND(nvrtcDestroyProgram) && BIND(nvrtcGetErrorString)) ||
        compiler->nvrtcVersion(&compiler->major, &compiler->minor))
        return false;
    /* NVRTC asks the loader for this by name, which fails when the two are off its path. */
    snprintf(builtins, sizeof builtins, "libnvrtc-builtins.so.%d.%d", compiler->major,
             compiler->minor);
    library_open_beside((const void *)compiler->nvrtcVersion, builtins);
    return true;
}

lf_status nvrtc_load(int driver_major, int architecture, nvrtc *compiler, lf_error *err)
{
    for (int major = driver_major; major >= OLDEST_MAJOR; major--)
        if (load_major(major, compiler) && nearest_architecture(compiler, architecture))
            return LF_OK;
    return FAIL(err, LF_ERR_DEVICE,
                "found no libnvrtc.so (version %d or later) for sm_%d and a CUDA %d driver",
                OLDEST_MAJOR, architecture, driver_major);
}

/* Other failures, such as a missing library of built-ins, are no fault of the text. */
static lf_status report_log(const nvrtc *compiler, void *program, int result, lf_error *err)
{
    size_t size = 0;
    compiler->nvrtcGetProgramLogSize(program, &size);
    char *log = calloc(size + 1, 1);
    if (log) compiler->nvrtcGetProgramLog(program, log);
    lf_status status = result == NVRTC_ERROR_COMPILATION
                           ? compiler_refuses("NVRTC", log ? log : "", err)
                           : FAIL(err, LF_ERR_DEVICE, "NVRTC cannot compile: %s. %s",
                                  compiler->nvrtcGetErrorString(result), log ? log : "");
    free(log);
    return status;
}

lf_status nvrtc_compile(const nvrtc *compiler, int architecture, const char *text, bool rough,
                        device_binary *binary, lf_error *err)
{
    int nearest = nearest_architecture(compiler, architecture);
    bool native = nearest == architecture;
    char target[32];
    snprintf(target, sizeof target, "-arch=%s_%d", native ? "sm" : "compute", nearest);
    const char *options[] = {target, "--fmad=false", rough ? "--ftz=true" : "--ftz=false",
                             "--disable-warnings", "-default-device"};

    void *program;
    *binary = (device_binary){};
    if (compiler->nvrtcCreateProgram(&program, text, "kernel", 0, nullptr, nullptr))
        return FAIL(err, LF_ERR_DEVICE, "NVRTC cannot start");
    lf_status status = LF_OK;
    int result = compiler->nvrtcCompileProgram(program, COUNT(options), options);
    if (result) {
        status = report_log(compiler, program, result, err);
    } else {
        (native ? compiler->nvrtcGetCUBINSize : compiler->nvrtcGetPTXSize)(program, &binary->size);
        binary->data = malloc(binary->size);
        if (binary->data)
            (native ? compiler->nvrtcGetCUBIN : compiler->nvrtcGetPTX)(program, binary->data);
        else
            status = FAIL(err, LF_ERR_MEMORY, "no memory for a compiled kernel");
    }
    compiler->nvrtcDestroyProgram(&program);
    return status;
}
