/* MCX's and MMC's built-in cases, each as layers of JSON that replace keys of the one before. */
#include "formats/job_loader.h"
#include "formats/job_read.h"

#include <string.h>
#include <strings.h>

#define JSON(...) #__VA_ARGS__

/* clang-format off */
static const char cube[] = JSON({
    "Session": {"Photons": 1e6, "RNGSeed": 1648335518},
    "Forward": {"T0": 0, "T1": 5e-9, "Dt": 5e-9},
    "Domain": {"OriginType": 1,
               "Media": [[0, 0, 1, 1], [0.005, 1, 0.01, 1.37], [0.002, 5, 0.9, 1]]},
    "Optode": {"Source": {"Pos": [29, 29, 0], "Dir": [0, 0, 1]},
               "Detector": [[29, 19, 0, 1], [29, 39, 0, 1], [19, 29, 0, 1], [39, 29, 0, 1]]},
    "Shapes": [{"Grid": {"Tag": 1, "Size": [60, 60, 60]}}]});

static const char coarse[] = JSON({
    "Session": {"RNGSeed": -1, "DoSaveVolume": 0, "SaveDataMask": "xv"},
    "Domain": {"Media": [[0, 0, 1, 1], [0.005, 1, 0, 1.37]]}});

static const char meshed_cube[] = JSON({
    "Session": {"Photons": 1e6, "RNGSeed": 1648335518, "OutputFormat": "bin"},
    "Forward": {"T0": 0, "T1": 5e-9, "Dt": 5e-9},
    "Domain": {"Media": [[0, 0, 1, 1], [0.005, 1, 0.01, 1.37]]},
    "Optode": {"Source": {"Pos": [30.1, 30.2, 0], "Dir": [0, 0, 1]},
               "Detector": [[30, 20, 0, 1], [30, 40, 0, 1], [20, 30, 0, 1], [40, 30, 0, 1]]},
    "Mesh": {"MeshNode": [[0, 0, 0], [60, 0, 0], [0, 60, 0], [60, 60, 0],
                          [0, 0, 60], [60, 0, 60], [0, 60, 60], [60, 60, 60]],
             "MeshElem": [[1, 2, 8, 4, 1], [1, 3, 4, 8, 1], [1, 2, 6, 8, 1],
                          [1, 5, 8, 6, 1], [1, 3, 8, 7, 1], [1, 5, 7, 8, 1]]}});

static const struct {
    const char *name;
    const char *layers[MAX_DOCUMENTS];
} benchmarks[] = {
    {"cube60", {cube, JSON({"Session": {"ID": "cube60", "DoMismatch": 0}})}},
    {"cube60b", {cube, JSON({"Session": {"ID": "cube60b"}})}},
    {"cube60planar", {cube, JSON({
        "Session": {"ID": "cube60planar"},
        "Optode": {"Source": {"Type": "planar", "Pos": [10, 10, -10],
                              "Param1": [40, 0, 0], "Param2": [0, 40, 0]}}})}},
    {"cubesph60b", {cube, JSON({
        "Session": {"ID": "cubesph60b"},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [60, 60, 60]}},
                   {"Sphere": {"Tag": 2, "O": [30, 30, 30], "R": 15}}]})}},
    {"spherebox", {cube, JSON({
        "Session": {"ID": "spherebox", "DoMismatch": 0, "DoPartialPath": 0},
        "Forward": {"Dt": 1e-10},
        "Domain": {"Media": [[0, 0, 1, 1], [0.002, 1, 0.01, 1.37], [0.05, 5, 0.9, 1.37]]},
        "Optode": {"Source": {"Pos": [29.5, 29.5, 0]}},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [60, 60, 60]}},
                   {"Sphere": {"Tag": 2, "O": [30, 30, 30], "R": 10}}]})}},
    {"sphshells", {cube, JSON({
        "Session": {"ID": "sphshells"},
        "Domain": {"Media": [[0, 0, 1, 1], [0.02, 7, 0.89, 1.37], [0.004, 0.009, 0.89, 1.37],
                             [0.02, 9, 0.89, 1.37], [0.05, 0, 1, 1.37]]},
        "Optode": {"Source": {"Pos": [30, 30.1, 0]}, "Detector": []},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [60, 60, 60]}},
                   {"Sphere": {"Tag": 2, "O": [30, 30, 30], "R": 25}},
                   {"Sphere": {"Tag": 3, "O": [30, 30, 30], "R": 23}},
                   {"Sphere": {"Tag": 4, "O": [30, 30, 30], "R": 10}}]})}},
    {"skinvessel", {cube, JSON({
        "Session": {"ID": "skinvessel", "DoMismatch": 0, "OutputType": "f"},
        "Forward": {"T1": 5e-8, "Dt": 5e-8},
        "Domain": {"LengthUnit": 0.005,
                   "Media": [[1e-5, 0, 1, 1.37], [3.564e-5, 1, 1, 1.37],
                             [23.05426549, 9.398496241, 0.9, 1.37],
                             [0.04584957865, 35.65405549, 0.9, 1.37],
                             [1.657237447, 37.59398496, 0.9, 1.37]]},
        "Optode": {"Source": {"Type": "disk", "Pos": [100, 100, 20], "Param1": [60]},
                   "Detector": []},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [200, 200, 200]}},
                   {"ZLayers": [[1, 20, 1], [21, 32, 4], [33, 200, 3]]},
                   {"Cylinder": {"Tag": 2, "C0": [0, 100.5, 100.5], "C1": [200, 100.5, 100.5],
                                 "R": 20}}]})}},
    {"onecube", {cube, coarse, JSON({
        "Session": {"ID": "onecube"},
        "Domain": {"LengthUnit": 60},
        "Optode": {"Source": {"Pos": [0.5, 0.5, 0]}, "Detector": [[0.5, 0.45, 0, 0.0166666667]]},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [1, 1, 1]}}]})}},
    {"twocube", {cube, coarse, JSON({
        "Session": {"ID": "twocube"},
        "Domain": {"LengthUnit": 30},
        "Optode": {"Source": {"Pos": [1, 1, 0]}, "Detector": [[1, 0.9, 0, 0.033333333333]]},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [2, 2, 2]}}]})}},
    {"dmmc-cube60", {meshed_cube, JSON({"Session": {"ID": "dmmc-cube60", "DoMismatch": 0}})}},
    {"dmmc-cube60b", {meshed_cube, JSON({"Session": {"ID": "dmmc-cube60b"}})}},
};
/* clang-format on */

const char *benchmark_name(size_t index)
{
    return index < COUNT(benchmarks) ? benchmarks[index].name : nullptr;
}

lf_status benchmark_layers(const char *name, const char *const **layers, lf_error *err)
{
    for (size_t i = 0; i < COUNT(benchmarks); i++) {
        *layers = benchmarks[i].layers;
        if (strcasecmp(name, benchmarks[i].name) == 0) return LF_OK;
    }
    if (strcasecmp(name, "colin27") == 0)
        return FAIL(err, LF_ERR_UNSUPPORTED,
                    "the colin27 atlas is not shipped with Lightfast; export it with "
                    "\"mcx --bench colin27 --dumpjson colin27.json\" and use -f colin27.json");
    if (strcasestr(name, "immc"))
        return FAIL(err, LF_ERR_UNSUPPORTED, "not supported: implicit structures (%.80s)", name);
    return FAIL(err, LF_ERR_INPUT, "no case is called \"%.80s\"; --bench alone lists them", name);
}
