/* What is OpenCL's own in an emitted program. */
#include "place/emit_host.h"

#include <string.h>

enum { GPU_THREADS = 2048 }; /* On each unit of the stand-in. */

static const char helpers_text[] =
    "\ntypedef struct host {\n"
    "    cl_int error;\n"
    "    cl_device_id device;\n"
    "    cl_context context;\n"
    "    cl_command_queue queue;\n"
    "    cl_program program;\n"
    "    cl_kernel kernel;\n"
    "    unsigned resident; /* Groups that keep the device busy. */\n"
    "    size_t pool_bytes;\n"
    "} host;\n"
    "\ntypedef cl_mem buffer, image;\n"
    "\nstatic void fail(host *h, cl_int error, const char *what)\n"
    "{\n"
    "    if (!error || h->error) return;\n"
    "    h->error = error;\n"
    "    fprintf(stderr, \"%s: error %d\\n\", what, (int)error);\n"
    "}\n"
    "#define TRY(call) fail(h, h->error ? 0 : (call), #call)\n"
    "#define MAKE(object, create, ...)                            \\\n"
    "    do {                                                     \\\n"
    "        cl_int error = 0;                                    \\\n"
    "        if (!h->error) object = create(__VA_ARGS__, &error); \\\n"
    "        fail(h, error, #create);                             \\\n"
    "    } while (0)\n"
    "#define ASK(what, answer) TRY(clGetDeviceInfo(h->device, what, sizeof answer, &answer, "
    "NULL))\n"
    "\n/* It takes the first GPU, or else the first device of any kind. */\n"
    "static void open_device(host *h)\n"
    "{\n"
    "    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};\n"
    "    cl_platform_id platforms[16];\n"
    "    cl_uint count = 0;\n"
    "    TRY(clGetPlatformIDs(16, platforms, &count));\n"
    "    for (int t = 0; t < 2; t++)\n"
    "        for (cl_uint p = 0; p < count && p < 16 && !h->device; p++)\n"
    "            if (clGetDeviceIDs(platforms[p], types[t], 1, &h->device, NULL)) h->device = "
    "NULL;\n"
    "    if (!h->device) fail(h, CL_DEVICE_NOT_FOUND, \"there is no OpenCL device\");\n"
    "    MAKE(h->context, clCreateContext, NULL, 1, &h->device, NULL, NULL);\n"
    "    MAKE(h->queue, clCreateCommandQueue, h->context, h->device, 0);\n"
    "}\n"
    "\nstatic int close_device(host *h)\n"
    "{\n"
    "    if (h->kernel) clReleaseKernel(h->kernel);\n"
    "    if (h->program) clReleaseProgram(h->program);\n"
    "    if (h->queue) clReleaseCommandQueue(h->queue);\n"
    "    if (h->context) clReleaseContext(h->context);\n"
    "    return h->error;\n"
    "}\n";

static const char kernel_text[] =
    "\nstatic void prepare_kernel(host *h)\n"
    "{\n"
    "    cl_device_fp_config arithmetic = 0;\n"
    "    cl_ulong local_bytes = 0;\n"
    "    cl_uint units = 0;\n"
    "    ASK(CL_DEVICE_SINGLE_FP_CONFIG, arithmetic);\n"
    "    ASK(CL_DEVICE_LOCAL_MEM_SIZE, local_bytes);\n"
    "    ASK(CL_DEVICE_MAX_COMPUTE_UNITS, units);\n"
    "    h->resident = units * GROUPS_PER_UNIT;\n"
    "    if (h->pool_bytes > local_bytes) fail(h, CL_OUT_OF_RESOURCES, \"too little local "
    "memory\");\n"
    "    const char *flags = arithmetic & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT\n"
    "                            ? \"-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt\"\n"
    "                            : \"-cl-std=CL1.2 -w\";\n"
    "    MAKE(h->program, clCreateProgramWithSource, h->context, 1, &source, NULL);\n"
    "    TRY(clBuildProgram(h->program, 1, &h->device, flags, NULL, NULL));\n"
    "    if (h->error == CL_BUILD_PROGRAM_FAILURE) {\n"
    "        static char log[1 << 16];\n"
    "        clGetProgramBuildInfo(h->program, h->device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, "
    "log, NULL);\n"
    "        fputs(log, stderr);\n"
    "    }\n"
    "    MAKE(h->kernel, clCreateKernel, h->program, \"entry\");\n"
    "}\n"
    "\n/* A copy of `from`, or zeros if that is NULL. */\n"
    "static buffer new_buffer(host *h, const void *from, size_t bytes)\n"
    "{\n"
    "    const cl_uchar zero = 0;\n"
    "    buffer b = NULL;\n"
    "    MAKE(b, clCreateBuffer, h->context, CL_MEM_READ_WRITE, bytes ? bytes : 16, NULL);\n"
    "    if (bytes && from) TRY(clEnqueueWriteBuffer(h->queue, b, CL_TRUE, 0, bytes, from, 0, "
    "NULL, NULL));\n"
    "    if (bytes && !from) TRY(clEnqueueFillBuffer(h->queue, b, &zero, 1, 0, bytes, 0, NULL, "
    "NULL));\n"
    "    return b;\n"
    "}\n"
    "\nstatic void read_back(host *h, void *to, buffer from, size_t bytes)\n"
    "{\n"
    "    if (bytes) TRY(clEnqueueReadBuffer(h->queue, from, CL_TRUE, 0, bytes, to, 0, NULL, "
    "NULL));\n"
    "}\n"
    "\nstatic void release(cl_mem memory)\n"
    "{\n"
    "    if (memory) clReleaseMemObject(memory);\n"
    "}\n"
    "\ntypedef struct argument {\n"
    "    size_t size;\n"
    "    const void *value;\n"
    "} argument;\n"
    "#define PASS(variable) {sizeof variable, &variable}\n"
    "#define NO_BUFFER {sizeof(cl_mem), NULL}\n"
    "\nstatic void launch(host *h, size_t groups, const argument *arguments, cl_uint count)\n"
    "{\n"
    "    size_t local = GROUP_SIZE, global = groups * local;\n"
    "    for (cl_uint i = 0; i < count; i++)\n"
    "        TRY(clSetKernelArg(h->kernel, i, arguments[i].size, arguments[i].value));\n"
    "    TRY(clEnqueueNDRangeKernel(h->queue, h->kernel, 1, NULL, &global, &local, 0, NULL, "
    "NULL));\n"
    "    TRY(clFinish(h->queue));\n"
    "}\n";

static const char texture_text[] =
    "\nstatic image new_texture(host *h, buffer b, size_t bytes, size_t texel_bytes)\n"
    "{\n"
    "    cl_image_format format = {\n"
    "        texel_bytes == 16 ? CL_RGBA : texel_bytes == 8 ? CL_RG : CL_R,\n"
    "        texel_bytes == 1 ? CL_UNSIGNED_INT8 : texel_bytes == 2 ? CL_UNSIGNED_INT16 : "
    "CL_UNSIGNED_INT32};\n"
    "    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,\n"
    "                                 .image_width = bytes ? bytes / texel_bytes : 1,\n"
    "                                 .buffer = b};\n"
    "    image made = NULL;\n"
    "    MAKE(made, clCreateImage, h->context, CL_MEM_READ_ONLY, &format, &description, NULL);\n"
    "    return made;\n"
    "}\n";

static void put_build_command(const emission *e)
{
    fprintf(e->out,
            " *     cc -DWITH_MAIN %1$s.c -lOpenCL -o %1$s\n"
            " *\n"
            " * The arithmetic is kept the same by FP_CONTRACT OFF and by the flags in "
            "prepare_kernel. It\n"
            " * needs a host on which a long has 64 bits.\n",
            e->launch->signature.name);
}

static void put_string(FILE *out, const char *text)
{
    fputs("    \"", out);
    for (; *text; text++) {
        unsigned char c = (unsigned char)*text;
        if (c == '\n')
            fputs(text[1] ? "\\n\"\n    \"" : "\\n", out);
        else if (c < ' ' || c > '~')
            fprintf(out, "\\%03o", c);
        else /* Two question marks could start a trigraph. */
            fprintf(out, c == '\\' || c == '"' || (c == '?' && text[-1] == '?') ? "\\%c" : "%c", c);
    }
    fputs("\"", out);
}

/* The host needs the same struct as the device. */
static void put_struct(const emission *e, const char *head, const char *tail)
{
    const char *start = strstr(e->program, head), *end = start ? strstr(start, tail) : nullptr;
    if (end) fprintf(e->out, "%.*s%s", (int)(end - start), start, tail);
}

static void put_program(const emission *e)
{
    const launch *l = e->launch;
    const choice *of = l->variant.recipe.placement.of;
    unsigned per_unit = l->variant.facts.resident;
    if (!per_unit)
        per_unit = of[KNOB_GROUP].copies ? of[KNOB_GROUP].copies : GPU_THREADS / of[KNOB_GROUP].way;
    fputs("static const char *source =\n", e->out);
    put_string(e->out, e->program);
    fprintf(e->out,
            ";\n\n/* ---- The host's part ---- */\n\n"
            "/* The first two, and the structs below, must be as in the source above. */\n"
            "#define GROUP_SIZE %u\n#define ITEMS_PER_THREAD %u\n#define GROUPS_PER_UNIT %u\n",
            of[KNOB_GROUP].way, of[KNOB_ITEMS].way, per_unit);
    put_struct(e, "\ntypedef struct array_shape {", "\n} array_shape;\n");
    put_struct(e, "\ntypedef struct slice {", "\n} slice;\n");
    fputs(helpers_text, e->out);
    fputs(kernel_text, e->out);
    if (emit_has_table(e, TABLE_TEXTURE)) fputs(texture_text, e->out);
}

static void put_launch(const emission *e)
{
    emit_operand operands[DEVICE_MAX_ARGUMENTS];
    size_t count = emit_operands(e, operands);
    fputs("        const argument arguments[] = {", e->out);
    for (const emit_operand *o = operands; o < operands + count; o++) {
        fputs(o->starts_line ? "\n            " : " ", e->out);
        if (o->behind)
            fprintf(e->out, "{%zu, %s},", o->size, o->name);
        else
            fprintf(e->out, *o->name ? "PASS(%s)," : "NO_BUFFER%s,", o->name);
    }
    if (recipe_uses_pool(&e->launch->signature, &e->launch->variant.recipe))
        fputs("\n            {h->pool_bytes ? h->pool_bytes : 16, NULL},", e->out);
    fputs("\n        };\n"
          "        launch(h, groups_for(h, work), arguments, sizeof arguments / sizeof "
          "*arguments);\n",
          e->out);
}

const emit_dialect opencl_dialect = {
    .name = "OpenCL",
    .kind = DEVICE_OPENCL,
    .frame = &opencl_frame,
    .compiler = {.provided = "", .qualifier = ""},
    /* The least that OpenCL 1.2 allows, but for the group size and doubles. */
    .stand_in = {.group_size = 256,
                 .declared_bytes = 32 << 10,
                 .group_bytes = 32 << 10,
                 .constant_bytes = 64 << 10,
                 .constant_tables = 8,
                 .texels = 1 << 16,
                 .doubles = true},
    .includes = "#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>\n",
    .put_build_command = put_build_command,
    .put_program = put_program,
    .put_launch = put_launch,
};
