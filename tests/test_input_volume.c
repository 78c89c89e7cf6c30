/* Raw files, inline arrays and shapes. */
#include "input_support.h"

#include <sys/stat.h>

#define WITH(json) "-f", BARE, "-j", json
#define INLINE(type, size, rest) \
    "{'Shapes':{'_ArrayType_':'" type "','_ArraySize_':" size "," rest "}}"
#define ZIPPED(codec, data) "'_ArrayZipType_':'" codec "','_ArrayZipData_':'" data "'"
#define GRID(shapes) "{'Shapes':[{'Grid':{'Size':[10,12,14]}}," shapes "]}"

/* The bytes 0 to 23, as other programs encode them. */
#define PLAIN "AAECAwQFBgcICQoLDA0ODxAREhMUFRYX"
#define ZLIB "eJxjYGRiZmFlY+fg5OLm4eXjFxAUEhYRFRMHAAkUARU="

static uint32_t label_at(size_t x, size_t y, size_t z)
{
    const lf_volume *volume = &job.scene.volume;
    const uint32_t *size = volume->size;
    size_t at =
        volume->z_fastest ? z + size[2] * (y + size[1] * x) : x + size[0] * (y + size[1] * z);
    if (volume->type == LF_VOXEL_LABEL8) return ((const uint8_t *)volume->voxels)[at];
    if (volume->type == LF_VOXEL_LABEL16) return ((const uint16_t *)volume->voxels)[at];
    return ((const uint32_t *)volume->voxels)[at];
}

/* Checks every voxel against a rule in x, y, z, its indices, and px, py, pz, its centre. */
#define EXPECT_LABELS(rule)                                                                      \
    for (size_t z = 0; z < job.scene.volume.size[2]; z++)                                        \
        for (size_t y = 0; y < job.scene.volume.size[1]; y++)                                    \
            for (size_t x = 0; x < job.scene.volume.size[0]; x++) {                              \
                [[maybe_unused]] double px = x + 0.5, py = y + 0.5, pz = z + 0.5;                \
                CHECK(label_at(x, y, z) == (uint32_t)(rule), "voxel %zu %zu %zu is %u", x, y, z, \
                      label_at(x, y, z));                                                        \
            }

static void write_ramp(const char *path, size_t size)
{
    uint8_t bytes[256];
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)i;
    write_bytes(path, bytes, size);
}

TEST(raw_files_have_x_fastest_unless_told)
{
    write_ramp("v.bin", 24);
    LOAD(WITH("{'Domain':{'VolumeFile':'v.bin'}}"));
    EXPECT_LABELS(x + 2 * y + 6 * z);
    assert_true(has(&job.inputs, "v.bin") && job.notes.count == 0);
    LOAD(WITH("{'Domain':{'VolumeFile':'v.bin'}}"), "-a", "1");
    EXPECT_LABELS(z + 4 * y + 12 * x);
    LOAD(WITH("{'Domain':{'VolumeFile':'v.bin','Dim':[2,3,2]}}"), "-K", "2");
    assert_int_equal(label_at(1, 0, 0), 0x0302);
}

TEST(a_raw_file_of_the_wrong_size_is_reported)
{
    write_ramp("v.bin", 48);
    REFUSED(LF_ERR_INPUT,
            "Domain.VolumeFile: 'v.bin' has 48 bytes, but Domain.Dim 2 x 3 x 4 of integer needs 96",
            WITH("{'Domain':{'VolumeFile':'v.bin','MediaFormat':'integer'}}"));
    LOAD(WITH("{'Domain':{'VolumeFile':'v.bin'}}"));
    assert_true(has(&job.notes, "the rest is ignored"));
    assert_int_equal(mkfifo("pipe", 0600), 0);
    REFUSED(LF_ERR_IO, "not a regular file", WITH("{'Domain':{'VolumeFile':'pipe'}}"));
    REFUSED(LF_ERR_INPUT, "cannot be given with Shapes", "-Q", "cube60", "-j",
            "{'Domain':{'VolumeFile':'v.bin'}}");
}

TEST(files_are_sought_here_and_then_beside_the_input)
{
    assert_int_equal(mkdir("case", 0700), 0);
    write_text("case/in.json", BARE);
    write_ramp("case/w.bin", 24);
    LOAD("-f", "case/in.json", "-j", "{'Domain':{'VolumeFile':'w.bin'}}");
    assert_int_equal(label_at(1, 0, 0), 1);
    write_bytes("w.bin", (const uint8_t[24]){0, 9}, 24);
    LOAD("-f", "case/in.json", "-j", "{'Domain':{'VolumeFile':'w.bin'}}");
    assert_int_equal(label_at(1, 0, 0), 9);
    LOAD(WITH("{'Domain':{'VolumeFile':'w.bin'}}"), "--root", "case");
    assert_int_equal(label_at(1, 0, 0), 1);
}

TEST(simpa_call_keeps_floats_as_they_lie)
{
    float voxels[2][3][4][4] = {{{{0.0123456789F, 10, 0.9F, 1.37F}}}};
    write_bytes("simpa.bin", voxels, sizeof voxels);
    write_text("simpa.json",
               "{'Session':{'ID':'/data/a_output','DoAutoThread':1,'Photons':10000000.0,"
               "'DoMismatch':0},'Forward':{'T0':0,'T1':5e-09,'Dt':5e-09},'Optode':{'Source':"
               "{'Type':'ring','Pos':[1.5,2,0.5],'Dir':[0,0,1],'Param1':[2,1,0,0]}},'Domain':"
               "{'OriginType':0,'LengthUnit':0.2,'Media':[{'mua':0,'mus':0,'g':1,'n':1}],"
               "'MediaFormat':'asgn_float','Dim':[2,3,4],'VolumeFile':'simpa.bin'}}");
    LOAD("-f", "simpa.json", "-O", "F", "-a", "1", "-F", "jnii", "--saveref", "-H", "10000000.0",
         "--bc", "______000010", "--savedetflag", "XV");
    assert_string_equal(job.stem, "/data/a_output");
    assert_true(job.scene.volume.type == LF_VOXEL_MEDIUM && job.scene.volume.z_fastest);
    assert_memory_equal(job.scene.volume.voxels, voxels, sizeof voxels);
    assert_true(job.run.quantity == LF_FLUENCE && job.run.save_reflectance);
    assert_true(job.scene.detect_faces[4] && job.run.columns == 48 && job.notes.count == 0);
    NEAR(job.scene.source.position[2], -0.5);
}

TEST(every_codec_gives_the_same_voxels)
{
    static const char *const arrays[] = {
        INLINE("uint8", "[2,3,4]", "'_ArrayData_':'" PLAIN "'"),
        INLINE("uint8", "[2,3,4]", ZIPPED("base64", "\n\t" PLAIN "==\r\n")),
        INLINE("uint8", "[2,3,4]", ZIPPED("identity", PLAIN)),
        INLINE("uint8", "[2,3,4]", ZIPPED("zlib", ZLIB)),
        INLINE("uint8", "[2,3,4]",
               ZIPPED("gzip", "H4sIAAAAAAACA2NgZGJmYWVj5+Dk4ubh5eMXEBQSFhEVEwcAlqaVghgAAAA=")),
        INLINE("uint8", "[2,3,4]",
               ZIPPED("lzma", "XQAAgAD//////////wAAAFJQCoT5m7KAIalp1ifgPgZaXwSNU9nLWkn//OMwAA==")),
        INLINE("uint8", "[2,3,4]",
               ZIPPED("lz4", "BCJNGGRApxgAAIAAAQIDBAUGBwgJCgsMDQ4PEBESExQVFhcAAAAAI4NbTA==")),
        INLINE("uint8", "[2,3,4]", ZIPPED("lz4hc", "8AkAAQIDBAUGBwgJCgsMDQ4PEBESExQVFhc=")),
    };
    for (size_t i = 0; i < LENGTH(arrays); i++) {
        LOAD(WITH(arrays[i]));
        EXPECT_LABELS(z + 4 * y + 12 * x);
    }
}

TEST(array_order_is_honoured)
{
    LOAD(WITH(INLINE("uint8", "[4,3,2]", "'_ArrayOrder_':'c'," ZIPPED("zlib", ZLIB))));
    EXPECT_LABELS(x + 4 * y + 12 * z);
    LOAD(WITH(INLINE("single", "[2,1,1,2]", "'_ArrayOrder_':'col','_ArrayData_':[1,2,10,20]")),
         "-K", "muamus_float");
    assert_memory_equal(job.scene.volume.voxels, ((const float[]){1, 10, 2, 20}), 16);
}

TEST(an_arrays_type_gives_the_labels_width)
{
    LOAD(WITH(INLINE("int16", "[2,3,2]", ZIPPED("zlib", ZLIB))));
    assert_int_equal(label_at(0, 0, 1), 0x0302);
    LOAD(WITH(INLINE("uint32", "[2,3]", ZIPPED("zlib", ZLIB))));
    assert_int_equal(label_at(0, 1, 0), 0x07060504);
    LOAD(WITH(INLINE("double", "[1,1,2]", "'_ArrayData_':[1.0,300]")));
    assert_int_equal(label_at(0, 0, 1), 300);
    REFUSED(LF_ERR_INPUT, "0.5 is not a label", WITH(INLINE("single", "1", "'_ArrayData_':0.5")));
    REFUSED(LF_ERR_INPUT, "has 2 values a voxel",
            WITH(INLINE("single", "[1,1,1,2]", "'_ArrayData_':[1,1]")));
}

TEST(damaged_arrays_are_refused)
{
    REFUSED(LF_ERR_MEMORY, "its dictionary is over 1 GB", /* The header asks for 2 GiB. */
            WITH(INLINE("uint8", "[2,3,4]", ZIPPED("lzma", "XQAAAID//////////wAAAFJQ"))));
    REFUSED(LF_ERR_INPUT, "Shapes: _ArrayZipData_: holds 24 bytes, but _ArraySize_ calls for 30",
            WITH(INLINE("uint8", "[2,3,5]", ZIPPED("zlib", ZLIB))));
    REFUSED(LF_ERR_INPUT, "more than the 18",
            WITH(INLINE("uint8", "[2,3,3]", ZIPPED("zlib", ZLIB))));
    REFUSED(LF_ERR_INPUT, "cut short",
            WITH(INLINE("uint8", "[2,3,4]",
                        ZIPPED("zlib", "eJxjYGRiZmFlY+fg5OLm4eXjFxAUEhYRFRMHAAk="))));
    REFUSED(LF_ERR_INPUT, "not lzma", WITH(INLINE("uint8", "[2,3,4]", ZIPPED("lzma", ZLIB))));
    REFUSED(LF_ERR_INPUT, "not base64", WITH(INLINE("uint8", "[2,3,4]", ZIPPED("zlib", "a?b"))));
    REFUSED(LF_ERR_UNSUPPORTED, "zstd", WITH(INLINE("uint8", "[2,3,4]", ZIPPED("zstd", ZLIB))));
}

TEST(vast_sizes_are_refused_before_any_work)
{
    REFUSED(LF_ERR_INPUT, "the limit",
            WITH(INLINE("uint8", "[1e6,1e6,1e6]", ZIPPED("zlib", ZLIB))));
    REFUSED(LF_ERR_INPUT, "more than the limit",
            WITH("{'Shapes':[{'Grid':{'Size':[1e6,1e6,9]}}]}"));
    REFUSED(LF_ERR_INPUT, "Domain.Dim: a size must be",
            WITH("{'Domain':{'Dim':[2,-3,4]},'Shapes':[{'Name':''}]}"));
}

TEST(round_shapes_hold_the_centres_on_their_surface)
{
    LOAD(WITH(GRID("{'Sphere':{'Tag':2,'O':[2.5,6.5,12.5],'R':5}}")));
    EXPECT_LABELS(2 * (pow(px - 2.5, 2) + pow(py - 6.5, 2) + pow(pz - 12.5, 2) <= 25));
    LOAD(WITH(GRID("{'Cylinder':{'Tag':1,'C0':[7.5,5.5,5.5],'C1':[1.5,5.5,5.5],'R':5}}")));
    EXPECT_LABELS(x >= 1 && x <= 7 && pow(py - 5.5, 2) + pow(pz - 5.5, 2) <= 25);
    LOAD(WITH(GRID("{'Cylinder':{'Tag':1,'C0':[2,2,7],'C1':[8,8,7],'R':2.1}}")));
    EXPECT_LABELS(px + py >= 4 && px + py <= 16 && pow(px - py, 2) / 2 + pow(pz - 7, 2) <= 4.41);
}

TEST(flat_shapes_follow_mcx)
{
    LOAD(WITH(GRID("{'Box':{'Tag':1,'O':[1.5,-4,3],'Size':[2,6,1e30]}}")));
    EXPECT_LABELS(x >= 1 && x <= 3 && y < 2 && z >= 3);
    LOAD(WITH(GRID("{'ZLayers':[[1,2,1],[2,99,300]]},{'YLayers':[4,4,3]}")));
    EXPECT_LABELS(y == 3 ? 3 : z == 0 ? 1 : 300);
    LOAD(WITH(GRID("{'XSlabs':{'Tag':1,'Bound':[[2,3],[6.6,8.9]]}}")));
    EXPECT_LABELS(x == 1 || x == 2 || x == 6 || x == 7);
    LOAD(WITH(GRID("{'UpperSpace':{'Tag':1,'Coef':[1,-1,0,0]}}")));
    EXPECT_LABELS(x > y);
    LOAD(WITH(GRID("{'Subgrid':{'Tag':1,'O':[2,1,1],'Size':[2,99,99]}}")));
    EXPECT_LABELS(x >= 1 && x <= 3);
    assert_true(has(&job.notes, "Size + 1"));
}

TEST(only_some_shapes_obey_the_origin)
{
    LOAD(WITH("{'Domain':{'OriginType':0},'Shapes':[{'Box':{'Tag':1,'O':[1,1,1],'Size':[1,1,1]}},"
              "{'Sphere':{'Tag':2,'O':[1.5,1.5,1.5],'R':0.1}},{'Origin':[0,0,-3]},"
              "{'Box':{'Tag':3,'O':[0,0,0],'Size':[9,9,1]}}]}"));
    EXPECT_LABELS(z == 3 ? 3 : x + y + z == 0 ? 1 : x * y * z == 1 ? 2 : 0);
    assert_true(has(&job.notes, "Sphere ignores the shape origin"));
}

TEST(more_shapes_are_painted_over_any_volume)
{
    const char *more = "{'Shapes':[{'XLayers':[2,2,500]}]}";
    LOAD("--bench", "skinvessel", "-P", more);
    EXPECT_LABELS(x == 1                                           ? 500
                  : pow(py - 100.5, 2) + pow(pz - 100.5, 2) <= 400 ? 2
                  : z < 20                                         ? 1
                  : z < 32                                         ? 4
                                                                   : 3);
    LOAD(WITH(INLINE("uint8", "[2,3,4]", ZIPPED("zlib", ZLIB))), "-P", more);
    EXPECT_LABELS(x == 1 ? 500 : z + 4 * y);

    write_ramp("v.bin", 24);
    LOAD(WITH("{'Domain':{'VolumeFile':'v.bin'}}"), "-P", "{'Shapes':[{'ZLayers':[1,4,7]}]}");
    EXPECT_LABELS(7);
    LOAD(WITH("{'Domain':{'VolumeFile':'v.bin'}}"));
    EXPECT_LABELS(x + 2 * y + 6 * z);
}

TEST(a_volume_file_may_hold_shapes)
{
    write_text("shapes.json", "{'Help':1,'Shapes':[{'Grid':{'Tag':1,'Size':[5,1,1]}}]}");
    LOAD(WITH("{'Domain':{'VolumeFile':'shapes.json'}}"));
    assert_true(job.scene.volume.size[0] == 5 && label_at(4, 0, 0) == 1);
}

TEST(bad_shapes_are_named)
{
    REFUSED(LF_ERR_INPUT, "-j: Shapes[1].Shpere: unknown shape; did you mean 'Sphere'?",
            WITH(GRID("{'Shpere':{}}")));
    REFUSED(LF_ERR_INPUT, "Shapes[1].Sphere: R is missing", WITH(GRID("{'Sphere':{'O':[1,1,1]}}")));
    REFUSED(LF_ERR_INPUT, "a tag must be", WITH(GRID("{'ZLayers':[1,2,-1]}")));
    REFUSED(LF_ERR_INPUT, "shapes paint labels", "--bench", "cube60", "-K", "mua_float");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(raw_files_have_x_fastest_unless_told),
        cmocka_unit_test(a_raw_file_of_the_wrong_size_is_reported),
        cmocka_unit_test(files_are_sought_here_and_then_beside_the_input),
        cmocka_unit_test(simpa_call_keeps_floats_as_they_lie),
        cmocka_unit_test(every_codec_gives_the_same_voxels),
        cmocka_unit_test(array_order_is_honoured),
        cmocka_unit_test(an_arrays_type_gives_the_labels_width),
        cmocka_unit_test(damaged_arrays_are_refused),
        cmocka_unit_test(vast_sizes_are_refused_before_any_work),
        cmocka_unit_test(round_shapes_hold_the_centres_on_their_surface),
        cmocka_unit_test(flat_shapes_follow_mcx),
        cmocka_unit_test(only_some_shapes_obey_the_origin),
        cmocka_unit_test(more_shapes_are_painted_over_any_volume),
        cmocka_unit_test(a_volume_file_may_hold_shapes),
        cmocka_unit_test(bad_shapes_are_named),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
