/* Sources, patterns, detectors and media. */
#include "input_support.h"

#define WITH(json) "--bench", "cube60", "-j", json
#define PATTERN(json) "{'Optode':{'Source':{'Type':'pattern','Pattern':" json "}}}"

static void expect_pattern(const float *weights, size_t count)
{
    assert_int_equal(job.scene.source.pattern_count, count);
    assert_memory_equal(job.scene.source.pattern, weights, count * sizeof *weights);
}

TEST(origin_type_0_shifts_positions_alone)
{
    const char *json = "{'Domain':{'OriginType':0},'Optode':{'Source':{'Param1':[5,6]}}}";
    LOAD(WITH(json));
    assert_memory_equal(job.scene.source.position, ((const double[]){28, 28, -1}), 24);
    assert_memory_equal(job.scene.source.param1, ((const double[]){5, 6, 0, 0}), 32);
    assert_memory_equal(&job.scene.detectors[1], (&(lf_detector){{28, 38, -1}, .radius = 1}), 32);
    LOAD(WITH(json), "-z", "1");
    NEAR(job.scene.source.position[0], 29);
    LOAD("--bench", "cube60", "-z", "0");
    NEAR(job.scene.source.position[0], 29);
    assert_true(has(&job.notes, "-z 0"));
}

TEST(fourth_values_are_the_weight_and_the_focus)
{
    LOAD(WITH("{'Optode':{'Source':{'Pos':[[1,2,3,0.5]],'Dir':[0,3,4,'_NaN_']}}}"));
    NEAR(job.scene.source.weight, 0.5);
    NEAR(job.scene.source.direction[1], 3);
    assert_true(isnan(job.scene.source.focus));
    LOAD(WITH("{'Optode':{'Source':{'Pos':[1,2,3,0],'Dir':[0,0,1,'-_Inf_']}}}"));
    assert_true(job.scene.source.weight == 1 && job.scene.source.focus == -INFINITY);
    LOAD(WITH("{'Optode':{'Source':{'Pos':[1,2,3,4],'Weight':2}}}"));
    NEAR(job.scene.source.weight, 2);
}

TEST(bad_sources_are_named)
{
    REFUSED(LF_ERR_INPUT, "Optode.Source.Pos: needs 3 to 4 numbers, not 2",
            WITH("{'Optode':{'Source':{'Pos':[1,2]}}}"));
    REFUSED(LF_ERR_INPUT, "cube60: Optode.Source.Dir: is missing",
            WITH("{'Optode':{'Source':{'Dir':null}}}"));
    REFUSED(LF_ERR_INPUT, "Optode.Source.Type: must be one of pencil, isotropic",
            WITH("{'Optode':{'Source':{'Type':'disc'}}}"));
    REFUSED(LF_ERR_INPUT, "Dir: item 3: expected a number, not 'up'",
            WITH("{'Optode':{'Source':{'Dir':[0,0,'up']}}}"));
}

TEST(patterns_keep_their_stored_order)
{
    const float weights[] = {1, 0, 0.5F, -2, 3, 4};
    LOAD(WITH(PATTERN("{'Nx':3,'Ny':2,'Data':[1,0,0.5,-2,3,4]}")));
    expect_pattern(weights, 6);
    write_bytes("p.bin", weights, sizeof weights);
    LOAD(WITH(PATTERN("{'Nx':3,'Ny':2,'Nz':1,'Data':'p.bin'}")));
    expect_pattern(weights, 6);
    assert_true(has(&job.inputs, "p.bin"));
    LOAD(WITH(PATTERN("{'_ArrayType_':'single','_ArraySize_':[2,3],"
                      "'_ArrayData_':[1,0,0.5,-2,3,4]}")));
    expect_pattern(weights, 6);
    assert_false(job.scene.volume.z_fastest);
}

TEST(short_or_missing_patterns_are_refused)
{
    write_bytes("short.bin", (const float[2]){1, 1}, 8);
    REFUSED(LF_ERR_INPUT, "Pattern: Data holds 2 values, but Nx * Ny * Nz is 6",
            WITH(PATTERN("{'Nx':3,'Ny':2,'Data':'short.bin'}")));
    REFUSED(LF_ERR_IO, "cannot open 'none.bin'", WITH(PATTERN("{'Nx':1,'Data':'none.bin'}")));
    REFUSED(LF_ERR_INPUT, "Optode.Source.Pattern: is missing", WITH(PATTERN("null")));
}

TEST(a_solid_pattern_is_not_taken_for_several)
{
#define SOLID "[[[1,2],[3,4]],[[5,6],[7,8]]]"
    LOAD(WITH("{'Optode':{'Source':{'Type':'pattern3d','Pattern':" SOLID "}}}"));
    expect_pattern((const float[]){1, 2, 3, 4, 5, 6, 7, 8}, 8);
    assert_true(job.scene.source.pattern_sets <= 1);
    LOAD(WITH(PATTERN(SOLID)));
    assert_int_equal(job.scene.source.pattern_sets, 2);
}

TEST(detectors_are_read_by_name)
{
    const lf_detector wanted = {{1, 2, 3}, .radius = 4}, aimed = {{1, 2, 3}, 4, 0.5, {0, 0, 1}};
    LOAD(WITH("{'Optode':{'Detector':[{'Dir':[0,0,1],'NA':0.5,'R':4,'Pos':[1,2,3]}]}}"));
    assert_true(job.scene.detector_count == 1 && job.notes.count == 0);
    assert_memory_equal(job.scene.detectors, &aimed, sizeof aimed);
    LOAD(WITH("{'Optode':{'Detector':{'Pos':[1,2,3],'R':4}}}"));
    assert_memory_equal(job.scene.detectors, &wanted, sizeof wanted);
    LOAD(WITH("{'Optode':{'Detector':[]}}"));
    assert_int_equal(job.scene.detector_count, 0);
    REFUSED(LF_ERR_INPUT, "-j: Optode.Detector[0]: R is missing",
            WITH("{'Optode':{'Detector':[{'Pos':[1,2,3]}]}}"));
}

TEST(media_are_objects_or_rows)
{
    const lf_medium wanted[] = {{0, 0, 1, 1}, {0.25F, 2, 0.5F, 1.5F}};
    LOAD(WITH("{'Domain':{'Media':[[0,0,1,1],{'n':1.5,'G':0.5,'mus':2,'mua':0.25,'Name':'a'}]}}"));
    assert_int_equal(job.scene.media_count, 2);
    assert_memory_equal(job.scene.media, wanted, sizeof wanted);
    LOAD(WITH("{'Domain':{'Media':{'_ArrayType_':'double','_ArraySize_':[2,4],'_ArrayOrder_':'c',"
              "'_ArrayData_':[0,0.25,0,2,1,0.5,1,1.5]}}}"));
    assert_memory_equal(job.scene.media, wanted, sizeof wanted);
    REFUSED(LF_ERR_INPUT, "Domain.Media[1]: n is missing",
            WITH("{'Domain':{'Media':[[0,0,1,1],{'mua':0,'mus':0,'g':0}]}}"));
    REFUSED(LF_ERR_INPUT, "Domain.Media[0]: needs 4 numbers, not 3",
            WITH("{'Domain':{'Media':[[0,0,1]]}}"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(origin_type_0_shifts_positions_alone),
        cmocka_unit_test(fourth_values_are_the_weight_and_the_focus),
        cmocka_unit_test(bad_sources_are_named),
        cmocka_unit_test(patterns_keep_their_stored_order),
        cmocka_unit_test(short_or_missing_patterns_are_refused),
        cmocka_unit_test(a_solid_pattern_is_not_taken_for_several),
        cmocka_unit_test(detectors_are_read_by_name),
        cmocka_unit_test(media_are_objects_or_rows),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
