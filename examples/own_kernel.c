/* Runs a kernel of your own through the C API: it grades marks, and counts each grade.
 *
 *   cc examples/own_kernel.c -Iinclude -Lbuild -llightfast -Wl,-rpath,build -o build/own_kernel
 */
#include <lightfast/kernel.h>

#include <stdio.h>

static const char text[] =
    "KERNEL(grade, TABLE(float, marks), TABLE(float, bars), TALLY(uint, counts))\n"
    "{\n"
    "    float mark = AT(marks, ITEM);\n"
    "    int grade = 0;\n"
    "    EACH(j, bars) grade += mark >= AT(bars, j);\n"
    "    ADD(counts, grade, 1);\n"
    "}\n";

enum { MARKS = 100000 };

int main(void)
{
    static float marks[MARKS];
    float bars[] = {40, 70, 90};
    uint32_t counts[4] = {};
    for (int i = 0; i < MARKS; i++)
        marks[i] = (float)(i % 100);
    lf_argument arguments[] = {
        {.name = "marks", .data = marks, .length = MARKS},
        {.name = "bars", .data = bars, .length = 3},
        {.name = "counts", .data = counts, .length = 4},
    };
    lf_kernel_params params = LF_KERNEL_DEFAULTS;
    params.items = MARKS;

    lf_device *device = nullptr;
    lf_kernel *kernel = nullptr;
    lf_placement_report report;
    lf_error err;
    lf_status status = lf_device_open(nullptr, 0, &device, &err);
    if (!status) status = lf_kernel_create(text, "grade.c", &kernel, &err);
    if (!status) status = lf_kernel_run(device, kernel, arguments, 3, &params, &report, &err);
    if (status)
        fprintf(stderr, "%s\n", err.message);
    else
        printf("counts %u %u %u %u, with %s\n", counts[0], counts[1], counts[2], counts[3],
               report.placement);
    lf_kernel_free(kernel);
    lf_device_close(device);
    return status != LF_OK;
}
