/* MMC's input, and the meanings in which it differs from MCX's. */
#include "input_support.h"

#define CUBE "--bench", "dmmc-cube60b"
#define WITH(json) CUBE, "-j", json
#define NODES "'MeshNode':[[0,0,0],[1,0,0],[0,2,0],[0,0,3]]"
#define TETRAHEDRON(section, elements)                                                           \
    "{" PHOTONS ",'Domain':{" MEDIA "}," SOURCE ",'" section "':{" NODES ",'MeshElem':" elements \
    "}}"

static void expect_tetrahedron(uint32_t label)
{
    const lf_mesh *mesh = &job.scene.mesh;
    assert_true(job.dialect == DIALECT_MMC && mesh->node_count == 4 && mesh->element_count == 1);
    assert_memory_equal(mesh->elements, ((const uint32_t[]){0, 1, 3, 2}), 16);
    assert_int_equal(mesh->labels[0], label);
    NEAR(mesh->nodes[7], 2);
    NEAR(mesh->nodes[11], 3);
}

TEST(defaults_are_those_of_mmc)
{
    LOAD("-f", TETRAHEDRON("Mesh", "[[1,2,4,3,1]]"));
    expect_tetrahedron(1);
    assert_true(job.format == FORMAT_ASCII && job.scene.mesh.basis == LF_BASIS_GRID);
    assert_true(job.scene.reflect && job.scene.specular && job.scene.count_lost_light);
    assert_true(!job.run.detect && job.run.columns == 71 && job.notes.count == 0);
    NEAR(job.scene.mesh.grid_step, 1);
    NEAR(job.scene.source.position[1], 2);
    NEAR(job.scene.roulette_weight, 1e-6);
}

TEST(inline_meshes_take_each_form)
{
    LOAD("-f", TETRAHEDRON("Shapes", "[1,2,4,3]"));
    expect_tetrahedron(1);
    LOAD("-f", TETRAHEDRON("Mesh", "{'_ArrayType_':'int32','_ArraySize_':[1,5],"
                                   "'_ArrayData_':'AQAAAAIAAAAEAAAAAwAAAP////8='}"));
    expect_tetrahedron(0);
    LOAD("-f", TETRAHEDRON("Mesh", "[1,2,4,3,7]"), "-j",
         "{'Mesh':{'InitElem':99,'MeshNode':{'_ArrayType_':'single','_ArraySize_':[4,3],"
         "'_ArrayOrder_':'c','_ArrayData_':[0,1,0,0,0,0,2,0,0,0,0,3]}}}");
    expect_tetrahedron(7);
    LOAD("-f", "{" PHOTONS ",'Domain':{" MEDIA "}," SOURCE ",'Mesh.MeshElem':[1,2,4,3],"
               "'Mesh.MeshNode':[[0,0,0],[1,0,0],[0,2,0],[0,0,3]]}");
    expect_tetrahedron(1);
}

TEST(bad_inline_meshes_are_named)
{
    REFUSED(LF_ERR_INPUT, "Mesh.MeshElem: element 1: 0 is not a node", "-f",
            TETRAHEDRON("Mesh", "[0,1,2,3,1]"));
    REFUSED(LF_ERR_INPUT, "Mesh.MeshElem: row 2: must be a list of 5", "-f",
            TETRAHEDRON("Mesh", "[[1,2,3,4,1],[1,2,3,4]]"));
    REFUSED(LF_ERR_INPUT, "element 1", "-f", TETRAHEDRON("Mesh", "[1,2,3,4,-3]"));
    REFUSED(LF_ERR_UNSUPPORTED, "10-node", "-f", TETRAHEDRON("Mesh", "[1,2,3,4,1,1,1,1,1,1,1]"));
}

TEST(dat_files_need_only_nodes_elements_and_media)
{
    const char *json = "{" PHOTONS "," SOURCE ",'Forward':{'N0':1.33},'Mesh':{'MeshID':'t'}}";
    write_text("node_t.dat", "1 4\n1 0 0 0\n2 1 0 0\n3 0 2 0\n4 0 0 3\n");
    write_text("elem_t.dat", "1 1\n1 1 2 4 3 1\n");
    write_text("prop_t.dat", "1 1\n1 0.25 2 0.5 1.5\n");
    write_text("facenb_t.dat", "stale");
    LOAD("-f", json);
    expect_tetrahedron(1);
    const lf_medium media[] = {{0, 0, 1, 1.33F}, {0.25F, 2, 0.5F, 1.5F}};
    assert_memory_equal(job.scene.media, media, sizeof media);
    assert_true(has(&job.inputs, "node_t.dat") && has(&job.inputs, "prop_t.dat"));
    expect_located("media[1].g: bad", "prop_t.dat: medium[1].g: bad");
    expect_located("mesh.labels: bad", "-f: elem_t.dat: bad");
    write_text("roi_t.dat", "1 4\n");
    REFUSED(LF_ERR_UNSUPPORTED, "implicit structures", "-f", json);
}

TEST(a_mesh_file_replaces_the_inputs_mesh)
{
    write_text("m.node", "4 3 0 0\n0 0 0 0\n1 1 0 0\n2 0 2 0\n3 0 0 3\n");
    write_text("m.ele", "1 4 0\n0 0 1 3 2\n");
    LOAD(WITH("{'Mesh':{'MeshFile':'m.node'}}"));
    expect_tetrahedron(1);
    LOAD("-f", "{" PHOTONS ",'Domain':{" MEDIA "}," SOURCE "}", "--mesh", "m.ele", "-F", "vtk");
    expect_tetrahedron(1);
    assert_true(job.format == FORMAT_VTK && has(&job.inputs, "m.node"));
}

TEST(letters_have_their_mmc_meanings)
{
    LOAD(CUBE, "-M", "s", "-C", "0", "-m", "0", "-P", "0", "-X", "0", "-D", "TP", "-x",
         "--momentum");
    assert_true(job.scene.mesh.basis == LF_BASIS_ELEMENTS && job.show_progress && !job.dump_mask);
    assert_true(job.run.detect && job.run.columns == 127);
    LOAD(CUBE, "-M", "H", "--surface-factor");
    assert_true(job.scene.mesh.basis == LF_BASIS_NODES && job.scene.mesh.surface_factor);
    REFUSED(LF_ERR_INPUT, "only to output per node", CUBE, "--surface-factor");
    REFUSED(LF_ERR_INPUT, "-B: does not apply to meshes", CUBE, "-B", "aaaaaa");
}

TEST(mismatch_modes_set_the_surface)
{
    static const char *const modes[] = {"0", "1", "2", "3"};
    static const lf_boundary surfaces[] = {LF_BOUNDARY_DEFAULT, LF_BOUNDARY_DEFAULT,
                                           LF_BOUNDARY_OPEN, LF_BOUNDARY_MIRROR};
    for (size_t i = 0; i < LENGTH(modes); i++) {
        LOAD(CUBE, "-b", modes[i]);
        assert_true(job.scene.reflect == (i > 0) && job.scene.specular == (i > 0));
        assert_int_equal(job.scene.boundaries[0], surfaces[i]);
    }
}

TEST(gates_are_capped_and_several_turn_roulette_off)
{
    LOAD(WITH("{'Forward':{'Dt':1}}"));
    assert_int_equal(job.scene.gate_count, 1);
    NEAR(job.scene.gate_width_s, 5e-9);
    LOAD(WITH("{'Forward':{'Dt':1e-9}}"));
    NEAR(job.scene.roulette_weight, 0);
    LOAD(WITH("{'Forward':{'Dt':1e-9}}"), "-e", "1e-4");
    NEAR(job.scene.roulette_weight, 1e-4);
}

TEST(sources_are_converted)
{
    LOAD(WITH("{'Optode':{'Source':{'Type':'gaussian','Param1':[3]}}}"));
    NEAR(job.scene.source.param1[0], sqrt(18));
    LOAD(WITH("{'Optode':{'Source':{'Type':'slit','Param2':[0.1,0.2]}}}"));
    assert_true(job.scene.source.param2[1] == 0 && has(&job.notes, "no angular spread"));
    LOAD(WITH("{'Optode':{'Source':{'Type':'pattern','Pattern':{'_ArrayType_':'single',"
              "'_ArraySize_':[3,2],'_ArrayData_':[1,2,3,4,5,6]}}}}"));
    assert_memory_equal(job.scene.source.pattern, ((const float[]){1, 3, 5, 2, 4, 6}), 24);
}

TEST(n0_beats_medium_0)
{
    LOAD(WITH("{'Domain':{'Media':[[0,0,1,1.2],[1,1,0,1]]},'Forward':{'N0':1.5}}"));
    assert_true(job.scene.media[0].n == 1.5F && has(&job.notes, "N0 counts"));
    LOAD(WITH("{'Domain':{'Media':[[0,0,1,1.25],[1,1,-0.5,1]]}}"));
    assert_true(job.scene.media[0].n == 1.25F && has(&job.notes, "unlike in MMC"));
    assert_true(job.scene.media[1].g == -0.5F && has(&job.notes, "backwards"));
}

TEST(scales_that_differ_from_mmc_are_noted)
{
    LOAD(WITH("{'Mesh':{'LengthUnit':0.5}}"));
    assert_true(job.scene.unit_mm == 0.5 && has(&job.notes, "MMC takes it as 1 mm"));
    LOAD(WITH("{'Mesh':{'LengthUnit':0.5},'Domain':{'LengthUnit':2}}"));
    NEAR(job.scene.unit_mm, 2);
    LOAD(CUBE, "--gridsize", "0.5");
    assert_true(job.scene.mesh.grid_step == 0.5 && has(&job.notes, "0.125 times"));
    LOAD(WITH("{'Domain':{'Step':[2,2,2]}}"), "--gridsize", "0.5", "-O", "e");
    assert_true(job.scene.mesh.grid_step == 2 && job.notes.count == 1);
    LOAD(CUBE, "-M", "s", "-C", "0");
    assert_true(has(&job.notes, "mean mua"));
    LOAD(CUBE, "-M", "s");
    assert_true(has(&job.notes, "--surface-factor"));
}

TEST(malformed_input_keeps_its_dialect)
{
    REFUSED(LF_ERR_INPUT, "too early", "-f", "{'Session':{'ID':'a'},'Mesh':{", "-F", "bin");
    assert_true(job.dialect == DIALECT_MMC && job.format == FORMAT_BIN);
    assert_string_equal(job.stem, "a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_those_of_mmc),
        cmocka_unit_test(inline_meshes_take_each_form),
        cmocka_unit_test(bad_inline_meshes_are_named),
        cmocka_unit_test(dat_files_need_only_nodes_elements_and_media),
        cmocka_unit_test(a_mesh_file_replaces_the_inputs_mesh),
        cmocka_unit_test(letters_have_their_mmc_meanings),
        cmocka_unit_test(mismatch_modes_set_the_surface),
        cmocka_unit_test(gates_are_capped_and_several_turn_roulette_off),
        cmocka_unit_test(sources_are_converted),
        cmocka_unit_test(n0_beats_medium_0),
        cmocka_unit_test(scales_that_differ_from_mmc_are_noted),
        cmocka_unit_test(malformed_input_keeps_its_dialect),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
