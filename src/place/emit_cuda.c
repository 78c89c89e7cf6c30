/* What is CUDA's own in an emitted program. */
#include "place/emit_host.h"

#include <string.h>

static const char helpers_text[] =
    "\n/* ---- The host's part ---- */\n"
    "\nstruct host {\n"
    "    int error;\n"
    "    unsigned units, resident; /* Multiprocessors, and the groups that they run at once. */\n"
    "    size_t pool_bytes, constant_bytes;\n"
    "};\n"
    "\nstruct buffer {\n"
    "    void *address;\n"
    "    template <typename T> operator T *() const { return (T *)address; }\n"
    "};\n"
    "\nstatic void fail(host *h, int error, const char *what)\n"
    "{\n"
    "    if (!error || h->error) return;\n"
    "    h->error = error;\n"
    "    fprintf(stderr, \"%s: %s\\n\", what, error > 0 ? cudaGetErrorString((cudaError_t)error) : "
    "\"refused\");\n"
    "}\n"
    "#define TRY(call) fail(h, h->error ? 0 : (int)(call), #call)\n"
    "\n/* It takes the current device. */\n"
    "static void open_device(host *h)\n"
    "{\n"
    "    int device = 0, units = 0;\n"
    "    TRY(cudaGetDevice(&device));\n"
    "    TRY(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, device));\n"
    "    h->units = (unsigned)units;\n"
    "}\n"
    "\nstatic void prepare_kernel(host *h)\n"
    "{\n"
    "    int groups = 0;\n"
    "    TRY(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, "
    "(int)h->pool_bytes));\n"
    "    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&groups, entry, GROUP_SIZE, "
    "h->pool_bytes));\n"
    "    h->resident = h->units * (unsigned)groups;\n"
    "}\n"
    "\n/* The runtime keeps it open for the next call. */\n"
    "static int close_device(host *h)\n"
    "{\n"
    "    return h->error;\n"
    "}\n"
    "\n/* A copy of `from`, or zeros if that is NULL. */\n"
    "static buffer new_buffer(host *h, const void *from, size_t bytes)\n"
    "{\n"
    "    buffer b = {NULL};\n"
    "    TRY(cudaMalloc(&b.address, bytes ? bytes : 16));\n"
    "    if (from) TRY(cudaMemcpy(b.address, from, bytes, cudaMemcpyHostToDevice));\n"
    "    if (!from) TRY(cudaMemset(b.address, 0, bytes));\n"
    "    return b;\n"
    "}\n"
    "\nstatic void read_back(host *h, void *to, buffer from, size_t bytes)\n"
    "{\n"
    "    TRY(cudaMemcpy(to, from.address, bytes, cudaMemcpyDeviceToHost));\n"
    "}\n"
    "\nstatic void release(buffer b)\n"
    "{\n"
    "    cudaFree(b.address);\n"
    "}\n";

static const char texture_text[] =
    "\ntypedef cudaTextureObject_t image;\n"
    "\nstatic image new_texture(host *h, buffer b, size_t bytes, int texel_bytes)\n"
    "{\n"
    "    int bits = texel_bytes < 4 ? 8 * texel_bytes : 32, last = texel_bytes > 8 ? 32 : 0;\n"
    "    cudaResourceDesc resource = {};\n"
    "    resource.resType = cudaResourceTypeLinear;\n"
    "    resource.res.linear.devPtr = b.address;\n"
    "    resource.res.linear.sizeInBytes = bytes ? bytes : 16;\n"
    "    resource.res.linear.desc = cudaCreateChannelDesc(bits, texel_bytes > 4 ? 32 : 0, last, "
    "last,\n"
    "                                                     cudaChannelFormatKindUnsigned);\n"
    "    cudaTextureDesc reading = {};\n"
    "    reading.readMode = cudaReadModeElementType;\n"
    "    image made = 0;\n"
    "    TRY(cudaCreateTextureObject(&made, &resource, &reading, NULL));\n"
    "    return made;\n"
    "}\n"
    "\nstatic void release(image made)\n"
    "{\n"
    "    if (made) cudaDestroyTextureObject(made);\n"
    "}\n";

static const char constant_text[] =
    "\n/* There is one constant memory, so only one call may run at a time. */\n"
    "static void to_constant(host *h, size_t offset, const void *from, size_t bytes)\n"
    "{\n"
    "    if (bytes) TRY(cudaMemcpyToSymbol(constant_pool, from, bytes, offset));\n"
    "}\n";

static void put_build_command(const emission *e)
{
    fprintf(e->out,
            " *     nvcc -arch=native --fmad=false -DWITH_MAIN %1$s.cu -o %1$s\n"
            " *\n"
            " * Without --fmad=false, or with --use_fast_math, the arithmetic would change. It "
            "needs a host\n"
            " * on which a long has 64 bits.\n",
            e->launch->signature.name);
}

static void put_program(const emission *e)
{
    /* Several emitted files can then be linked into one program. */
    static const char exported[] = "extern \"C\" __global__";
    const char *entry = nullptr;
    fputs("#pragma nv_diag_suppress 177, 187, 550 /* Unused names, and = in conditions. */\n",
          e->out);
    for (const char *at = e->program; (at = strstr(at, exported)); at++)
        entry = at;
    if (entry) fprintf(e->out, "%.*sstatic __global__", (int)(entry - e->program), e->program);
    fputs(entry ? entry + strlen(exported) : e->program, e->out);
    fputs(helpers_text, e->out);
    if (emit_has_table(e, TABLE_TEXTURE)) fputs(texture_text, e->out);
    if (emit_has_table(e, TABLE_CONSTANT)) fputs(constant_text, e->out);
}

static void put_launch(const emission *e)
{
    emit_operand operands[DEVICE_MAX_ARGUMENTS];
    size_t count = emit_operands(e, operands);
    fputs("        entry<<<groups_for(h, work), GROUP_SIZE, h->pool_bytes>>>(", e->out);
    for (const emit_operand *o = operands; o < operands + count; o++) {
        fprintf(e->out, "%s%s", o > operands ? "," : "", o->starts_line ? "\n            " : " ");
        if (o->behind)
            write_format(&(writer){e->out, &e->launch->signature}, "*(const %T *)", o->behind);
        fputs(*o->name ? o->name : "NULL", e->out);
    }
    fputs(");\n        TRY(cudaGetLastError());\n        TRY(cudaDeviceSynchronize());\n", e->out);
}

const emit_dialect cuda_dialect = {
    .name = "CUDA",
    .kind = DEVICE_CUDA,
    .frame = &cuda_frame,
    .compiler = {.provided =
                     "INFINITY NAN FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX INT_MAX INT_MIN "
                     "UINT_MAX M_PI int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t "
                     "uint64_t",
                 .qualifier = "static __device__ "},
    /* What every card since sm_70 has. */
    .stand_in = {.group_size = 1024,
                 .declared_bytes = 48 << 10,
                 .group_bytes = 64 << 10,
                 .constant_bytes = 64 << 10,
                 .constant_tables = SIGNATURE_MAX_ARGUMENTS,
                 .texels = 1 << 27,
                 .doubles = true,
                 .warps = true},
    .places_constants = true,
    .includes =
        "#include <cuda_runtime.h>\n#include <float.h>\n#include <limits.h>\n#include <math.h>\n",
    .put_build_command = put_build_command,
    .put_program = put_program,
    .put_launch = put_launch,
};
