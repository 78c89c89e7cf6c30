/* The one table behind the flags, the JSON keys, their ranges and --help. */
#include "formats/settings.h"

#include "base/error.h"
#include "formats/shared_flags.h"

#include <float.h>

#define ADJOINT(kind) (OUTPUT_ADJOINT << LF_ADJOINT_##kind)
#define TRACES "debugging traces"
#define PACKED "packed media formats"
#define FORMAT "this output format"

/* clang-format off */
static const option_choice mcx_formats[] = {
    {"jnii", FORMAT_JNII, nullptr}, {"mc2", FORMAT_MC2, nullptr}, {"nii", FORMAT_NII, nullptr},
    {"bnii", FORMAT_BNII, nullptr}, {"hdr", 0, FORMAT}, {"tx3", 0, FORMAT}, {"ubj", 0, FORMAT}, {0}};

static const option_choice mmc_formats[] = {
    {"ascii", FORMAT_ASCII, nullptr}, {"bin", FORMAT_BIN, nullptr}, {"mc2", FORMAT_MC2, nullptr},
    {"nii", FORMAT_NII, nullptr}, {"jnii", FORMAT_JNII, nullptr}, {"vtk", FORMAT_VTK, nullptr},
    {"bnii", FORMAT_BNII, nullptr}, {"hdr", 0, FORMAT}, {"tx3", 0, FORMAT}, {"ubj", 0, FORMAT}, {0}};

static const option_choice zips[] = {
    {"zlib", ZIP_ZLIB, nullptr}, {"gzip", ZIP_GZIP, nullptr}, {"base64", ZIP_BASE64, nullptr},
    {"lzip", ZIP_LZIP, nullptr}, {"lzma", ZIP_LZMA, nullptr}, {"lz4", ZIP_LZ4, nullptr},
    {"lz4hc", ZIP_LZ4HC, nullptr}, {0}};

/* MCX and MMC read only the first letter, so files that say "flux" have always meant fluence. */
static const option_choice quantities[] = {
    {"x", LF_FLUX, nullptr}, {"f", LF_FLUENCE, nullptr}, {"e", LF_ENERGY, nullptr},
    {"fluence", LF_FLUENCE, nullptr}, {"flux", LF_FLUENCE, nullptr}, {"energy", LF_ENERGY, nullptr},
    {"l", LF_LENGTH, nullptr}, {"length", LF_LENGTH, nullptr},
    {"j", LF_JACOBIAN, nullptr}, {"jacobian", LF_JACOBIAN, nullptr}, {"wl", LF_JACOBIAN, nullptr},
    {"p", LF_SCATTERS, nullptr}, {"nscat", LF_SCATTERS, nullptr}, {"wp", LF_SCATTERS, nullptr},
    {"m", LF_MOMENTUM, nullptr}, {"wm", LF_MOMENTUM, nullptr},
    {"b", LF_JACOBIAN_TIMED, nullptr}, {"wltof", LF_JACOBIAN_TIMED, nullptr},
    {"t", LF_SCATTERS_TIMED, nullptr}, {"wptof", LF_SCATTERS_TIMED, nullptr},
    {"r", OUTPUT_RF, nullptr}, {"rf", OUTPUT_RF, nullptr}, {"rfmua", LF_JACOBIAN_RF, nullptr},
    {"s", LF_SCATTERS_RF, nullptr}, {"rfmus", LF_SCATTERS_RF, nullptr},
    {"a", ADJOINT(MUA), nullptr}, {"adjoint", ADJOINT(MUA), nullptr},
    {"d", ADJOINT(DIFFUSION), nullptr}, {"adjoint_dcoeff", ADJOINT(DIFFUSION), nullptr},
    {"u", ADJOINT(MUS), nullptr}, {"adjoint_mus", ADJOINT(MUS), nullptr},
    {"v", ADJOINT(MUSP), nullptr}, {"adjoint_musp", ADJOINT(MUSP), nullptr},
    {"w", ADJOINT(MUA) | ADJOINT(DIFFUSION), nullptr},
    {"adjoint_mua_d", ADJOINT(MUA) | ADJOINT(DIFFUSION), nullptr},
    {"q", ADJOINT(MUA) | ADJOINT(MUSP), nullptr},
    {"adjoint_mua_musp", ADJOINT(MUA) | ADJOINT(MUSP), nullptr}, {0}};

static const option_choice media_formats[] = {
    {"byte", 1, nullptr}, {"short", 2, nullptr}, {"integer", 4, nullptr}, {"mua_float", MEDIA_MUA, nullptr},
    {"muamus_float", MEDIA_MUA_MUS, nullptr}, {"asgn_float", MEDIA_ALL, nullptr},
    {"svmc", 97, "split voxels"}, {"mixlabel", 98, PACKED}, {"labelplus", 99, PACKED},
    {"muamus_half", 102, PACKED}, {"asgn_byte", 103, PACKED}, {"muamus_short", 104, PACKED}, {0}};

static const option_choice columns[] = {
    {"D", LF_COLUMN_DETECTOR, nullptr}, {"S", LF_COLUMN_SCATTERS, nullptr}, {"P", LF_COLUMN_PATHS, nullptr},
    {"M", LF_COLUMN_MOMENTUM, nullptr}, {"X", LF_COLUMN_POSITION, nullptr},
    {"V", LF_COLUMN_DIRECTION, nullptr}, {"W", LF_COLUMN_WEIGHT, nullptr}, {"I", 128, "polarisation"},
    {0}};

static const option_choice mcx_debug[] = {
    {"R", 1, "random-number output"}, {"M", DEBUG_MCX_PATHS, nullptr}, {"P", DEBUG_MCX_PROGRESS, nullptr},
    {"T", DEBUG_MCX_ONLY_PATHS, nullptr}, {0}};

static const option_choice mmc_debug[] = {
    {"S", 1, TRACES}, {"C", 2, TRACES}, {"B", 4, TRACES}, {"W", 8, TRACES}, {"D", 16, TRACES},
    {"I", 32, TRACES}, {"O", 64, TRACES}, {"X", 128, TRACES}, {"A", DEBUG_MMC_FLIGHTS, nullptr},
    {"T", 512, nullptr}, {"R", 1024, TRACES}, {"P", DEBUG_MMC_PROGRESS, nullptr},
    {"E", DEBUG_MMC_EXITS, nullptr}, {"M", DEBUG_MMC_PATHS, nullptr}, {0}};

static const option_choice detect_modes[] = {
    {"0", 0, nullptr}, {"1", 1, nullptr}, {"3", DETECT_UNTIL_FULL, nullptr}, {0}};

/* The value says whether the output is a grid. MMC's other tracers differ only in speed. */
static const option_choice tracers[] = {
    {"g", true, nullptr}, {"s", false, nullptr}, {"p", false, nullptr}, {"h", false, nullptr},
    {"b", false, nullptr}, {"grid", true, nullptr}, {"elem", false, nullptr}, {"plucker", false, nullptr},
    {"havel", false, nullptr}, {"badouel", false, nullptr}, {0}};

static const option_choice back_ends[] = {
    {"sse", 0, nullptr}, {"opencl", 1, nullptr}, {"cuda", 2, nullptr}, {"optix", 3, "OptiX"}, {0}};

#define MCX .variants = FOR_MCX
#define MMC .variants = FOR_MMC
#define INTO(field, kind) .offset = offsetof(settings, field), .type = (kind)
#define WHOLE(field, low, high) INTO(field, OPTION_WHOLE), .min = (low), .max = (high), .argument = "N"
#define REAL(field) INTO(field, OPTION_REAL), .min = -FLT_MAX, .max = FLT_MAX, .argument = "X"
#define RATE(field) INTO(field, OPTION_REAL), .max = 1e18
#define ACTION(field) .offset = offsetof(settings, field), AS_SWITCH
#define SWITCH(field, start) ACTION(field), .argument = "0|1", .fallback = (start)
#define MODE(field, list, names) INTO(field, OPTION_CHOICE), .choices = (list), .numbered = true, .bare = "1", .argument = (names)
#define CHOICE(field, list) INTO(field, OPTION_CHOICE), .choices = (list), .argument = "NAME"
#define LETTERS(field, list) INTO(field, OPTION_LETTERS), .choices = (list), .argument = "LETTERS"
#define TEXT(field, name) INTO(field, OPTION_TEXT), .argument = (name)
#define ANY(field) INTO(field, OPTION_ANY)
#define REPLAYED WHOLE(replay_detector, -1, LF_MAX_DETECTORS), .fallback = "0", .help = "the detector whose photons are retraced: 0 all together, -1 a field for each"
#define IGNORED .type = OPTION_IGNORED, .bare = "1"
#define UNBUILT(feature) .type = OPTION_UNBUILT, .bare = "1", .unbuilt = (feature)

static const option rows[] = {
    /* The input and the device. */
    {"input", 'f', nullptr, TEXT(input, "FILE"), .bare = "-",
     .help = "a JSON or .inp file, JSON text, or - for standard input"},
    {"bench", 'Q', nullptr, TEXT(bench, "NAME"), .bare = "",
     .help = "a built-in case; without a name, list them"},
    {"json", 'j', nullptr, TEXT(overrides, "JSON"), .help = "keys that replace those of the input"},
    {"dumpjson", 0, nullptr, TEXT(dump_json, "FILE"), .bare = "-",
     .help = "write the whole job as one JSON input, instead of running"},
    {"device", 0, nullptr, TEXT(device, "NAME"),
     .help = "cpu, cuda[:N] or opencl[:N]; a list of one kind, or all, shares the run"},
    THREADS_ROW(settings),
    PIN_ROW(settings),
    RETUNE_ROW(settings),
    NO_TUNE_ROW(settings),
    {"gpu", 'G', nullptr, TEXT(gpu, "N"),
     .help = "the N-th GPU from 1, a mask such as 1101, or -1 for the CPU"},
    {"compute", 'c', nullptr, CHOICE(compute, back_ends), .numbered = true,
     .help = "the back end, sse being the CPU"},
    {"listgpu", 'L', nullptr, ACTION(list_devices), .help = "list the devices"},
    {"printgpu", 'I', nullptr, ACTION(print_devices), .help = "list the devices, then run"},
    HELP_ROW(settings),
    {"version", 'v', nullptr, ACTION(version), .help = "print the version"},

    /* The run. */
    {"photon", 'n', "Session.Photons", WHOLE(photons, 0, LF_MAX_PHOTONS),
     .help = "photons to launch, such as 1e7"},
    {"repeat", 'r', nullptr, WHOLE(repeat, -1e9, 1e9), .fallback = "1",
     .help = "multiplies the photons, if above 0"},
    {"seed", 'E', "Session.RNGSeed", ANY(seed), .argument = "N|FILE",
     .help = "the random seed, 0, less or absent meaning the clock; or a file of detected "
             "photons to replay"},
    {.key = "Session.ReplaySeeds", ANY(replay_seeds)},
    {"replaydet", 'Y', "Session.ReplayDetector", MCX, REPLAYED},
    {"replaydet", 'P', "Session.ReplayDetector", MMC, REPLAYED},
    {"srcid", 0, "Optode.Source.ID", WHOLE(source_id, -2, LF_MAX_SOURCES),
     .help = "of several sources: 0 their sum, -1 a field each, N that one, -2 as -1 with the "
             "detectors that have a Dir (default 0)"},
    {"target-error", 0, "Session.TargetError", ANY(target_error), .argument = "X%",
     .help = "stop before -n once every reading's standard error is this share of it"},
    {"target-region", 0, "Session.TargetRegion", ANY(target_region), .argument = "WHERE",
     .help = "aim at the field's sum in a label, or in a box x0,y0,z0,x1,y1,z1, instead"},
    {"unitinmm", 'u', "Domain.LengthUnit", REAL(unit), .fallback = "1",
     .help = "millimetres in a voxel's edge or a mesh's unit"},
    {"voidtime", 'k', "Session.DoVoidTime", SWITCH(time_outside, "1"),
     .help = "count the flight before first entry as time"},
    {"reflect", 'b', "Session.DoMismatch", MCX, SWITCH(mismatch, "1"),
     .help = "reflect and refract where n changes"},
    {"reflect", 'b', "Session.DoMismatch", MMC, WHOLE(mismatch, 0, 3), .bare = "1", .fallback = "1",
     .help = "0 no reflection, 1 Fresnel, 2 with a free exit, 3 with a mirror surface"},
    {"specular", 'V', "Session.DoSpecular", MCX, SWITCH(specular, "0"),
     .help = "reflect and refract at first entry too"},
    {"bc", 'B', "Session.BCFlags", MCX, TEXT(boundaries, "LETTERS"),
     .help = "for faces -x -y -z +x +y +z: _ default, r Fresnel, a open, m mirror, c cyclic; "
             "then 1 for each face that detects, else 0"},
    {"minenergy", 'e', "Session.MinEnergy", MCX, REAL(roulette), .fallback = "0",
     .help = "the weight below which photons play roulette"},
    {"minenergy", 'e', "Session.MinEnergy", MMC, REAL(roulette),
     .help = "the weight below which photons play roulette (default 1e-6 with one gate, else 0)"},
    {.key = "Forward.T0", REAL(t0), .fallback = "0"},
    {.key = "Forward.T1", REAL(t1), .fallback = "5e-9"},
    {.key = "Forward.Dt", REAL(dt)},
    {.key = "Forward.N0", MMC, REAL(outside_index)},
    {.key = "Forward.Omega", RATE(omega)},
    {.key = "Domain.Media", ANY(media)},
    {.key = "Domain.InverseCDF", ANY(phase_table)},
    {.key = "Domain.Step", ANY(step)},

    /* The output. */
    {"session", 's', "Session.ID", TEXT(id, "NAME"), .help = "the outputs' name, less its ending"},
    {"root", 0, "Session.RootPath", TEXT(root, "FOLDER"), .help = "the outputs' folder"},
    {"outputtype", 'O', "Session.OutputType", CHOICE(quantity, quantities), .fallback = "x",
     .help = "fluence rate (x), fluence (f, and also flux), absorbed energy (e), path length (l), "
             "RF (r), retraced (j p m b t s) or adjoint (a d u v w q)"},
    {"outputformat", 'F', "Session.OutputFormat", MCX, CHOICE(format, mcx_formats),
     .fallback = "jnii", .help = "the output's format"},
    {"outputformat", 'F', "Session.OutputFormat", MMC, CHOICE(format, mmc_formats),
     .fallback = "ascii", .help = "the output's format"},
    {"zip", 'Z', "Session.Compression", CHOICE(zip, zips), .numbered = true, .fallback = "zlib",
     .help = "the compression in JSON output"},
    {"save2pt", 'S', "Session.DoSaveVolume", SWITCH(save_field, "1"), .help = "write the field"},
    {"normalize", 'U', "Session.DoNormalize", WHOLE(normalize, 0, 2), .bare = "1", .fallback = "1",
     .help = "0 raw sums, 1 normalised, 2 normalised but for reflectance"},
    {"saveref", 'X', "Session.DoSaveRef", MCX, SWITCH(save_reflectance, "0"),
     .help = "write reflectance, as negative values in label-0 voxels"},
    {"saveref", 'X', "Session.DoSaveRef", MMC, SWITCH(save_reflectance, "0"),
     .help = "write the light that leaves by each face of the surface"},
    {"error-map", 0, "Session.DoSaveError", SWITCH(save_errors, "0"),
     .help = "write the standard error of each value of the field"},
    {"dose", 0, "Session.DoSaveDose", SWITCH(dose, "0"),
     .help = "write each tissue's dose and its dose-volume histograms"},
    {"source-energy", 0, "Session.SourceEnergy", INTO(source_energy, OPTION_REAL), .min = 1e-30,
     .max = 1e30, .argument = "J", .fallback = "1", .help = "the joules launched, for the dose"},
    {"report", 0, nullptr, TEXT(report, "FILE"), .help = "write the summary and timings as JSON"},
    {"png", 0, nullptr, TEXT(png, "FILE"), .help = "draw slices through the source"},
    {"log", 'l', nullptr, SWITCH(log, "0"), .help = "write the summary to NAME.log"},
    {"debug", 'D', "Session.DebugFlag", MCX, LETTERS(debug, mcx_debug),
     .help = "P shows progress even without a terminal, M writes trajectories, T nothing else"},
    {"debug", 'D', "Session.DebugFlag", MMC, LETTERS(debug, mmc_debug),
     .help = "P shows progress even without a terminal, M writes trajectories, A and E print them"},
    {"maxjumpdebug", 0, "Session.MaxJumpDebug", WHOLE(most_waypoints, 1, UINT32_MAX),
     .fallback = "1e7", .help = "the most points of trajectories"},

    /* The source and the detectors. */
    {.key = "Optode.Source.Type", TEXT(source_type, nullptr), .fallback = "pencil"},
    {.key = "Optode.Source.Pos", ANY(position)},
    {.key = "Optode.Source.Dir", ANY(direction)},
    {.key = "Optode.Source.Param1", ANY(param1)},
    {.key = "Optode.Source.Param2", ANY(param2)},
    {.key = "Optode.Source.Weight", REAL(weight)},
    {.key = "Optode.Source.Pattern", ANY(pattern)},
    {.key = "Optode.Source.SrcNum", WHOLE(pattern_sets, 0, LF_MAX_SOURCES)},
    {.key = "Optode.Source.Frequency", RATE(frequency)},
    {.key = "Optode.Source.AngleInverseCDF", ANY(angle_table)},
    {.key = "Optode.Detector", ANY(detectors)},
    {.key = "Optode.DetParam1", MMC, ANY(screen_param1)},
    {.key = "Optode.DetParam2", MMC, ANY(screen_param2)},
    {.key = "Optode.DetPattern", MMC, ANY(screen_pattern)},
    {"saveseed", 'q', "Session.DoSaveSeed", SWITCH(save_seeds, "0"),
     .help = "record each detected photon's seed, for replay"},
    {"savedet", 'd', "Session.DoPartialPath", MCX, MODE(detect, detect_modes, "0|1|3"),
     .fallback = "1", .help = "record detected photons; 3 stops the run once -H are detected"},
    {"savedet", 'd', "Session.DoPartialPath", MMC, SWITCH(detect, "0"),
     .help = "record detected photons"},
    {"savedetflag", 'w', "Session.SaveDataMask", MCX, LETTERS(columns, columns), .fallback = "DP",
     .help = "columns for the detector, scatterings, paths, momentum, exit point, exit direction "
             "and launch weight"},
    {"saveexit", 'x', "Session.DoSaveExit", MCX, SWITCH(save_exit, "0"),
     .help = "record exit points and directions"},
    {"saveexit", 'x', "Session.DoSaveExit", MMC, WHOLE(save_exit, 0, EXIT_IMAGE), .bare = "1",
     .fallback = "0", .help = "record exit points and directions; 2 also writes their image"},
    {"momentum", 'm', "Session.DoDCS", MCX, SWITCH(save_momentum, "0"),
     .help = "record momentum transfer"},
    {"momentum", 0, "Session.DoDCS", MMC, SWITCH(save_momentum, "0"),
     .help = "record momentum transfer"},
    {"maxdetphoton", 'H', "Session.MaxDetPhoton", WHOLE(max_records, 1, LF_MAX_PHOTONS),
     .help = "keep only so many detected photons; all if absent"},

    /* Voxels. */
    {.key = "Domain.Dim", MCX, ANY(size)},
    {.key = "Domain.OriginType", MCX, SWITCH(origin_key, "0")},
    {.key = "Domain.VolumeFile", MCX, TEXT(volume_file, nullptr)},
    {.key = "Domain.Frame", MCX, ANY(frame)},
    {.key = "Shapes", MCX, ANY(shapes)},
    {"srcfrom0", 'z', nullptr, MCX, SWITCH(origin_flag, "0"),
     .help = "the lowest corner is (0,0,0), not (1,1,1), as with Domain.OriginType 1"},
    {"mediabyte", 'K', "Domain.MediaFormat", MCX, CHOICE(media_format, media_formats),
     .numbered = true, .fallback = "byte", .help = "what a voxel holds"},
    {"array", 'a', nullptr, MCX, SWITCH(z_fastest, "0"), .help = "the volume file has z fastest"},
    {"shapes", 'P', nullptr, MCX, TEXT(more_shapes, "JSON"),
     .help = "{\"Shapes\":[...]} to paint over the volume"},
    {"dumpmask", 'M', nullptr, MCX, SWITCH(dump_mask, "0"),
     .help = "write the labels instead of running"},

    /* Meshes. */
    {"mesh", 0, "Mesh.MeshFile", TEXT(mesh_file, "FILE"),
     .help = "a Gmsh .msh or TetGen .node/.ele mesh, in place of the input's"},
    {.key = "Mesh.MeshID", MMC, TEXT(mesh_id, nullptr)},
    {.key = "Domain.MeshID", MMC, TEXT(mesh_id, nullptr)},
    {.key = "Mesh.MeshNode", MMC, ANY(mesh_nodes)},
    {.key = "Mesh.MeshElem", MMC, ANY(mesh_elements)},
    {.key = "Mesh.LengthUnit", MMC, REAL(mesh_unit), .fallback = "1"},
    {"method", 'M', "Session.RayTracer", MMC, CHOICE(tracer, tracers), .fallback = "g",
     .help = "g for output on a grid, any other for output on the mesh"},
    {"basisorder", 'C', "Session.BasisOrder", MMC, SWITCH(basis_order, "1"),
     .help = "output on the mesh is per node, not per element"},
    {"gridsize", 0, nullptr, MMC, REAL(grid_step), .fallback = "1",
     .help = "the output grid's step in mesh units, unless Domain.Step gives it"},
    {"surface-factor", 0, "Session.DoSurfaceFactor", MMC, SWITCH(surface_factor, "0"),
     .help = "scale fluence at surface nodes by (1 + Reff) / 2, as MMC does"},

    /* These tune or debug MCX and MMC, or matter only to a feature that is refused below. */
    {"autopilot", 'A', "Session.DoAutoThread", IGNORED},
    {"thread", 't', nullptr, IGNORED},
    {"blocksize", 'T', nullptr, IGNORED},
    {"workload", 'W', nullptr, IGNORED},
    {"gategroup", 'g', nullptr, IGNORED},
    {"printlen", 'p', nullptr, IGNORED},
    {"skipradius", 'R', nullptr, IGNORED},
    {"optlevel", 'o', nullptr, IGNORED},
    {"compileropt", 'J', nullptr, IGNORED},
    {"lang", 'y', nullptr, IGNORED},
    {"atomic", 0, nullptr, IGNORED},
    {"faststep", 0, nullptr, IGNORED},
    {"reflectin", 0, nullptr, IGNORED},
    {"internalsrc", 0, nullptr, IGNORED},
    {"maxvoidstep", 0, nullptr, IGNORED},
    {"specular", 'V', "Session.DoSpecular", MMC, IGNORED},
    {"mc", 'm', nullptr, MMC, IGNORED}, /* Another estimator of the same light. */
    {.key = "Session.Checkpoints", MMC, IGNORED},
    {.key = "Mesh.InitElem", MMC, IGNORED},
    {.key = "Domain.InitElem", MMC, IGNORED},
    {.key = "Domain.Dim", MMC, IGNORED},
    {.key = "Domain.CacheBoxP0", IGNORED},
    {.key = "Domain.CacheBoxP1", IGNORED},
    {.key = "Domain.VoxelSize", IGNORED},
    {.key = "Optode.Source.WaveLength", IGNORED},
    {.key = "Optode.Source.IQUV", IGNORED},

    {"net", 'N', nullptr, UNBUILT("downloading cases")},
    {"interactive", 'i', nullptr, UNBUILT("interactive input")},
    {"trajstokes", 0, nullptr, UNBUILT("polarisation")},
    {"showkernel", 0, nullptr, UNBUILT("printing the kernel")},
    {"gscatter", 0, nullptr, UNBUILT("switching to isotropic scattering"), .fallback = "1e9"},
    {.key = "Domain.MieScatter", UNBUILT("polarisation")},
    {.key = "Mesh.MeshROI", MMC, UNBUILT("implicit structures")},
};
/* clang-format on */
static_assert(COUNT(rows) <= SETTINGS_MAX_ROWS, "each row needs a slot");

static const char *const variant_names[] = {[DIALECT_MCX] = "voxels", [DIALECT_MMC] = "meshes"};

const option_table settings_table = {rows, COUNT(rows), variant_names};

lf_status settings_resolve(unsigned variants, int argc, char *const *argv, option_value *slots,
                           const char *origin, settings *out, lf_error *err)
{
    *out = (settings){};
    lf_status flags = option_gather_flags(&settings_table, variants, argc, argv, slots, err);
    lf_status values =
        option_resolve(&settings_table, variants, slots, origin, out, flags ? nullptr : err);
    return flags ? flags : values;
}
