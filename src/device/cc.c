#include "device/cc.h"

#include "base/error.h"
#include "base/file.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 48 };

/* The build passes on the flags that it gives the built-in kernels. */
static const char *const simd_flags[SIMD_LEVELS] = {"", AVX2_FLAGS, AVX512_FLAGS};

const char *cc_program(void)
{
    const char *named = getenv("LIGHTFAST_CC");
    return named && *named ? named : "cc";
}

static lf_status run_compiler(simd_level simd, const char *source, const char *library,
                              lf_error *err)
{
    char flags[512], *rest = flags, *log;
    snprintf(flags, sizeof flags,
             "-std=gnu11 -O3 -ffp-contract=off -fno-math-errno -fno-trapping-math -fsigned-char "
             "-Werror=implicit-function-declaration -Werror=int-conversion -Wl,-z,defs "
             "-Werror=incompatible-pointer-types -Werror=implicit-int -DCPU_ENTRY=entry -fPIC "
             "-shared -pipe "
             "-fno-semantic-interposition %s -x c",
             simd_flags[simd]);
    const char *words[MOST_WORDS] = {cc_program()};
    size_t count = 1;
    while ((words[count] = strtok_r(nullptr, " ", &rest)))
        count++;
    memcpy(words + count, (const char *[]){source, "-o", library, "-lm"}, 4 * sizeof *words);

    bool succeeded;
    if (process_run(words, &log, &succeeded, err)) {
        error_prefix(err, "a kernel for the CPU needs a C compiler, which LIGHTFAST_CC can name");
        return LF_ERR_DEVICE;
    }
    lf_status status = succeeded ? LF_OK : compiler_refuses(cc_program(), log, err);
    free(log);
    return status;
}

lf_status cc_compile(simd_level simd, const char *text, device_binary *binary, lf_error *err)
{
    memory_file source = {}, library = {};
    *binary = (device_binary){};
    lf_status status = memory_file_new(text, strlen(text), &source, err);
    if (!status) status = memory_file_new("", 0, &library, err);
    if (!status) status = run_compiler(simd, source.path, library.path, err);
    if (!status) status = file_read(library.path, &binary->data, &binary->size, err);
    memory_file_close(&source);
    memory_file_close(&library);
    return status;
}
