/* Counts past 32 bits, which no test could reach by simulating. */
#include "support/unit.h"

#include "formats/output.h"

enum { HEADER_WORDS = 16, PHOTONS = 5, DETECTED = 6, SAVED = 7, ROWS = 7, WIDTH = 2 };

TEST(large_counts_are_shared_among_blocks)
{
    const uint8_t voxel = 1;
    const lf_medium media[] = {{.n = 1}, {.mus = 1, .n = 1}};
    photon_job job = {.scene = LF_SCENE_DEFAULTS};
    job.scene.volume = (lf_volume){.voxels = &voxel, .size = {1, 1, 1}};
    job.scene.media = media;
    job.scene.media_count = LENGTH(media);
    lf_scene *scene;
    assert_int_equal(lf_scene_create(&job.scene, &scene, nullptr), LF_OK);

    float records[ROWS][WIDTH];
    for (int row = 0; row < ROWS; row++)
        records[row][0] = records[row][1] = (float)row;
    lf_result result = {.photons = 10000000001,
                        .detected = 5000000000,
                        .records = records[0],
                        .record_count = ROWS,
                        .record_width = WIDTH,
                        .columns = LF_COLUMN_SCATTERS | LF_COLUMN_PATHS};
    FILE *file = tmpfile();
    CHECK(file, "no temporary file");
    photon_output output = {
        .job = &job, .scene = scene, .results = &(job_results){.result = &result}};
    assert_int_equal(mch_write(file, &output, nullptr), LF_OK);

    fseek(file, 0, SEEK_SET);
    uint64_t photons = 0, detected = 0, saved = 0;
    for (uint32_t header[HEADER_WORDS]; fread(header, sizeof header, 1, file) == 1;) {
        assert_memory_equal(header, "MCXH", 4);
        photons += header[PHOTONS];
        detected += header[DETECTED];
        for (uint32_t i = 0; i < header[SAVED]; i++, saved++) {
            struct {
                uint32_t scatters;
                float path;
            } row;
            assert_int_equal(fread(&row, sizeof row, 1, file), 1);
            CHECK(row.scatters == saved && row.path == (float)saved, "row %u is wrong", i);
        }
    }
    assert_int_equal(photons, result.photons);
    assert_int_equal(detected, result.detected);
    assert_int_equal(saved, ROWS);
    fclose(file);
    lf_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(large_counts_are_shared_among_blocks)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
