/* Every way to store a volume describes the same scene. */
#include "support/results.h"

#include <string.h>

static size_t voxel_count(const world *w)
{
    return (size_t)(w->size.x * w->size.y * w->size.z);
}

static void use_voxels(world *w, lf_voxel_type type, const void *voxels)
{
    w->def.volume =
        (lf_volume){.voxels = voxels,
                    .type = type,
                    .size = {(uint32_t)w->size.x, (uint32_t)w->size.y, (uint32_t)w->size.z}};
}

/* How many of a medium's four floats each type stores. */
static size_t floats_of(lf_voxel_type type)
{
    return type == LF_VOXEL_MUA ? 1 : type == LF_VOXEL_MUA_MUS ? 2 : 4;
}

/* The world's blocks in another type. Labels other than 0 are raised by `shift`. */
static void *store_as(world *w, lf_voxel_type type, uint32_t shift)
{
    const uint8_t *labels = world_labels(w);
    void *voxels = scratch(voxel_count(w), sizeof(lf_medium));
    for (size_t i = 0; i < voxel_count(w); i++) {
        uint32_t label = labels[i] ? labels[i] + shift : 0;
        lf_medium medium = label ? w->media[labels[i]] : (lf_medium){NAN, NAN, NAN, NAN};
        if (type == LF_VOXEL_LABEL8)
            ((uint8_t *)voxels)[i] = label;
        else if (type == LF_VOXEL_LABEL16)
            ((uint16_t *)voxels)[i] = label;
        else if (type == LF_VOXEL_LABEL32)
            ((uint32_t *)voxels)[i] = label;
        else
            memcpy((float *)voxels + i * floats_of(type), &medium, floats_of(type) * sizeof(float));
    }
    use_voxels(w, type, voxels);
    return voxels;
}

TEST(the_width_of_labels_changes_nothing)
{
    const lf_result *narrow = simulate(world_tissue(VOXELS), 3000);
    for (lf_voxel_type type = LF_VOXEL_LABEL16; type <= LF_VOXEL_LABEL32; type++) {
        world *w = world_tissue(VOXELS);
        store_as(w, type, 0);
        check_same_bytes(simulate(w, 3000), narrow, "wide labels");
    }
}

/* The unused media are black, so that a label cut to 8 or 15 bits shows. */
TEST(labels_may_run_to_the_limit)
{
    static const uint32_t shifts[] = {252, 254, LF_MAX_MEDIA - WORLD_MEDIA};
    world *few = world_tissue(VOXELS);
    few->params.columns = LF_COLUMN_DETECTOR;
    const lf_result *expected = simulate(few, photons(1e5));
    for (size_t c = 0; c < LENGTH(shifts); c++) {
        world *w = world_tissue(VOXELS);
        store_as(w,
                 c == 0   ? LF_VOXEL_LABEL8
                 : c == 1 ? LF_VOXEL_LABEL16
                          : LF_VOXEL_LABEL32,
                 shifts[c]);
        w->def.media_count = WORLD_MEDIA + shifts[c];
        lf_medium *media = scratch(w->def.media_count, sizeof *media);
        for (size_t i = 1; i <= shifts[c]; i++)
            media[i] = (lf_medium){10, 0, 0, 1};
        media[0] = w->media[0];
        memcpy(&media[1 + shifts[c]], &w->media[1], (WORLD_MEDIA - 1) * sizeof *media);
        w->def.media = media;
        w->params.columns = LF_COLUMN_DETECTOR;
        w->params.seed = 2;
        check_same_tissue(w, simulate(w, photons(1e5)), few, expected);
    }
}

TEST(each_of_hundreds_of_media_has_its_own_path_column)
{
    enum { MEDIA = 300 };
    world *w = world_box(VOXELS, (vec){1, 1, MEDIA}, (lf_medium){});
    uint16_t *labels = scratch(MEDIA, sizeof *labels);
    lf_medium *media = scratch(MEDIA + 1, sizeof *media);
    media[0].n = 1;
    for (int z = 0; z < MEDIA; z++) {
        media[z + 1] = (lf_medium){1e-5f * (float)z, 0, 0, 1};
        labels[z] = z % 2 ? z + 1 : MEDIA; /* Leaves the odd labels unused. */
    }
    use_voxels(w, LF_VOXEL_LABEL16, labels);
    w->def.media = media;
    w->def.media_count = MEDIA + 1;
    w->def.detect_faces[5] = true;
    w->params.columns = LF_COLUMN_PATHS;
    const lf_result *r = simulate(w, 500);
    assert_int_equal(r->record_width, MEDIA);
    assert_int_equal(r->record_count, 500);
    for (size_t i = 0; i < r->record_count * MEDIA; i++) {
        size_t label = i % MEDIA + 1;
        double expected = label == MEDIA ? 1 + MEDIA / 2.0 : label % 2 == 0;
        check_close(r->records[i], expected, 1e-3, "path in medium %zu", label);
    }
}

TEST(the_order_in_memory_changes_nothing)
{
    static const struct {
        lf_voxel_type type;
        size_t bytes;
    } cases[] = {{LF_VOXEL_LABEL8, 1}, {LF_VOXEL_LABEL16, 2}, {LF_VOXEL_LABEL32, 4},
                 {LF_VOXEL_MUA, 4},    {LF_VOXEL_MUA_MUS, 8}, {LF_VOXEL_MEDIUM, 16}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        world *w = world_tissue(VOXELS);
        const char *x_fastest = store_as(w, cases[c].type, 0);
        const lf_result *expected = simulate(w, 2000);

        const uint32_t *n = w->def.volume.size;
        char *z_fastest = scratch(voxel_count(w), cases[c].bytes);
        for (size_t i = 0; i < voxel_count(w); i++) {
            size_t x = i % n[0], y = i / n[0] % n[1], z = i / n[0] / n[1];
            memcpy(z_fastest + ((x * n[1] + y) * n[2] + z) * cases[c].bytes,
                   x_fastest + i * cases[c].bytes, cases[c].bytes);
        }
        w->def.volume.voxels = z_fastest;
        w->def.volume.z_fastest = true;
        w->params.seed--;
        check_same_bytes(simulate(w, 2000), expected, "z fastest");
    }
}

TEST(float_media_equal_the_labelled_scene)
{
    for (lf_voxel_type type = LF_VOXEL_MUA; type <= LF_VOXEL_MEDIUM; type++) {
        /* What the type does not store comes from medium 1. */
        world *labelled = world_tissue(VOXELS), *w = world_tissue(VOXELS);
        for (size_t i = 2; i < WORLD_MEDIA; i++) {
            labelled->media[i] = w->media[1];
            memcpy(&labelled->media[i], &w->media[i], floats_of(type) * sizeof(float));
        }
        store_as(w, type, 0);
        w->params.seed = 2;
        w->params.max_records = labelled->params.max_records = 1;
        check_same_tissue(w, simulate(w, photons(2e5)), labelled, simulate(labelled, photons(2e5)));
    }
}

/* Neighbours differ by 1e-4, which half precision would lose. */
TEST(float_media_keep_their_precision)
{
    for (lf_voxel_type type = LF_VOXEL_MUA; type <= LF_VOXEL_MEDIUM; type++) {
        world *w = world_box(VOXELS, (vec){1, 1, 8}, (lf_medium){0, 0, 0, 1});
        float *voxels = store_as(w, type, 0);
        for (size_t z = 0; z < 8; z++)
            voxels[z * floats_of(type)] = 0.1234567f * (1 + 1e-4f * (float)z);
        const lf_result *r = simulate(w, 1000);
        double weight = 1;
        for (size_t z = 0; z < 8; z++) {
            double expected = weight * absorbed_between(voxels[z * floats_of(type)], 0, 1);
            check_close(cell(w, r, 0, 0, z, 0), expected, 1e-5 * expected, "voxel %zu", z);
            weight -= expected;
        }
    }
}

/* A beam down eight voxels, of which the fourth has one float replaced. */
TEST(special_floats_mean_outside)
{
    static const struct {
        lf_voxel_type type;
        size_t index;
        float value;
        double absorbing_mm;
    } cases[] = {
        {LF_VOXEL_MUA, 0, NAN, 3},     {LF_VOXEL_MUA, 0, -0.0f, 3},   {LF_VOXEL_MUA, 0, 0, 7},
        {LF_VOXEL_MUA_MUS, 0, NAN, 3}, {LF_VOXEL_MUA_MUS, 1, NAN, 3}, {LF_VOXEL_MUA_MUS, 0, 0, 7},
        {LF_VOXEL_MEDIUM, 0, NAN, 3},  {LF_VOXEL_MEDIUM, 1, NAN, 3},  {LF_VOXEL_MEDIUM, 2, NAN, 8},
    };
    for (size_t c = 0; c < LENGTH(cases); c++) {
        world *w = world_box(VOXELS, (vec){1, 1, 8}, (lf_medium){0.1f, 0, 0, 1});
        float *voxels = store_as(w, cases[c].type, 0);
        voxels[3 * floats_of(cases[c].type) + cases[c].index] = cases[c].value;
        check_close(simulate(w, 100)->energy.absorbed,
                    absorbed_between(0.1, 0, cases[c].absorbing_mm), 1e-5, "case %zu", c);
    }
}

TEST(nan_anisotropy_is_isotropic)
{
    const lf_result *results[2];
    for (int i = 0; i < 2; i++) {
        world *w = world_tissue(VOXELS);
        w->media[2].g = i ? NAN : 0;
        store_as(w, LF_VOXEL_MEDIUM, 0);
        w->media[2].g = 0;
        results[i] = simulate(w, 2000);
    }
    check_same_bytes(results[0], results[1], "g of NaN");
}

SCENARIO(a_scene_tells_what_lies_at_a_point)
{
    world *w = world_tissue(kind);
    lf_scene_def def = world_def(w);
    lf_scene *scene;
    assert_int_equal(lf_scene_create(&def, &scene, nullptr), LF_OK);
    lf_place dark = lf_scene_locate(scene, (double[]){6.5, 3.2, 4.9});
    lf_place air = lf_scene_locate(scene, (double[]){6.5, 3.2, 0.5});
    lf_place beyond = lf_scene_locate(scene, (double[]){6.5, 10.2, 4.9});
    lf_scene_info info = *lf_scene_describe(scene);
    lf_scene_free(scene);

    assert_true(dark.in_domain && dark.in_tissue && dark.label == 2);
    assert_memory_equal(&dark.medium, &w->media[2], sizeof(lf_medium));
    assert_true(air.in_domain && !air.in_tissue && air.label == 0);
    assert_true(!beyond.in_domain && !beyond.in_tissue);
    check_close(norm(vec_of(info.low)) + norm(minus(vec_of(info.high), w->size)), 0, 0, "box");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_width_of_labels_changes_nothing),
        CASE(labels_may_run_to_the_limit),
        CASE(each_of_hundreds_of_media_has_its_own_path_column),
        CASE(the_order_in_memory_changes_nothing),
        CASE(float_media_equal_the_labelled_scene),
        CASE(float_media_keep_their_precision),
        CASE(special_floats_mean_outside),
        CASE(nan_anisotropy_is_isotropic),
        BOTH(a_scene_tells_what_lies_at_a_point),
    };
    return RUN_ON_DEVICE(tests);
}
