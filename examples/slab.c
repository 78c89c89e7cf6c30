/* The C API in one page: light in a slab, read by a detector 10 mm from the source.
 *
 *   cc examples/slab.c -Iinclude -Lbuild -llightfast -Wl,-rpath,build -o build/slab && build/slab
 */
#include <lightfast/photon.h>

#include <stdio.h>
#include <string.h>

int main(void)
{
    static unsigned char labels[30][60][60];
    memset(labels, 1, sizeof labels);
    const lf_medium media[] = {{.n = 1}, {.mua = 0.01f, .mus = 10, .g = 0.9f, .n = 1.37f}};
    const lf_detector detector = {.position = {40, 30, 0}, .radius = 1};

    lf_scene_def def = LF_SCENE_DEFAULTS;
    def.volume = (lf_volume){.voxels = labels, .type = LF_VOXEL_LABEL8, .size = {60, 60, 30}};
    def.media = media;
    def.media_count = 2;
    def.source.position[0] = def.source.position[1] = 30;
    def.detectors = &detector;
    def.detector_count = 1;
    lf_run_params params = LF_RUN_DEFAULTS;
    params.photons = 100000;

    lf_device *device = nullptr;
    lf_scene *scene = nullptr;
    lf_result *result = nullptr;
    lf_error err;
    lf_status status = lf_device_open(nullptr, 0, &device, &err);
    if (!status) status = lf_scene_create(&def, &scene, &err);
    if (!status) status = lf_run(device, scene, &params, &result, &err);
    if (status)
        fprintf(stderr, "%s\n", err.message);
    else
        printf("absorbed %.4f +- %.4f, detected %.2e +- %.1e\n", result->energy.absorbed,
               result->energy.absorbed_error, result->readings[0].weight,
               result->readings[0].error);
    lf_result_free(result);
    lf_scene_free(scene);
    lf_device_close(device);
    return status != LF_OK;
}
