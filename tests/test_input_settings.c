/* Flags and JSON keys that hold single values, and the JSON itself. */
#include "input_support.h"

#define CUBE "--bench", "cube60"

static photon_flags parse(const char *const *arguments, lf_status wanted)
{
    int argc = 0;
    while (arguments[argc])
        argc++;
    photon_flags flags;
    assert_int_equal(photon_flags_parse(argc, (char *const *)arguments, &flags, &failure), wanted);
    return flags;
}
#define PARSE(...) parse(ARGUMENTS(__VA_ARGS__), LF_OK)

TEST(flags_choose_the_action)
{
    assert_int_equal(PARSE(nullptr).action, ACTION_HELP);
    assert_int_equal(PARSE("--nonsense", "-h").action, ACTION_HELP);
    assert_int_equal(PARSE("-v").action, ACTION_VERSION);
    assert_int_equal(PARSE("-L").action, ACTION_LIST_DEVICES);
    assert_int_equal(PARSE("--bench").action, ACTION_LIST_BENCHMARKS);
    photon_flags flags = PARSE("-I", "-f", "absent.json", "-M", "g");
    assert_true(flags.action == ACTION_RUN && flags.list_devices);
}

TEST(flags_choose_the_device)
{
    photon_flags flags = PARSE("--device=opencl:1", "--threads", "3", "-G", "2");
    assert_string_equal(flags.device, "opencl:1");
    assert_true(flags.threads == 3 && flags.gpu == 0);
    assert_null(PARSE("-G", "2").device);
    assert_int_equal(PARSE("-G", "2").gpu, 2);
    assert_int_equal(PARSE("-G", "0010").gpu, 4);
    assert_string_equal(PARSE("-G", "-1", "-c", "opencl").device, "cpu");
    assert_string_equal(PARSE("-c", "sse").device, "cpu");
    assert_string_equal(PARSE("-c", "2").device, "cuda");
    assert_int_equal(PARSE("-G", "1101").gpu, 1 + 2 + 8);
    parse(ARGUMENTS("-G", "fast"), LF_ERR_INPUT);
}

TEST(help_comes_from_the_table)
{
    char *help = photon_flags_help();
    assert_non_null(strstr(help, "-n, --photon N"));
    assert_non_null(strstr(help, "jnii, mc2, nii, bnii (default jnii)"));
    assert_non_null(strstr(help, "[Session.DoMismatch]"));
    free(help);
}

TEST(defaults_are_those_of_mcx)
{
    LOAD("-f",
         "{" PHOTONS ",'Domain':{" MEDIA ",'Dim':[2,3,4]}," SOURCE ",'Shapes':[{'Name':''}]}");
    assert_true(job.dialect == DIALECT_MCX && job.format == FORMAT_JNII && job.zip == ZIP_ZLIB);
    assert_string_equal(job.stem, "default");
    assert_true(job.scene.reflect && job.scene.time_outside && job.run.detect);
    assert_false(job.scene.specular || job.scene.count_lost_light || job.run.save_reflectance);
    assert_true(job.run.quantity == LF_FLUX && job.run.scaling == LF_SCALE_ALL);
    assert_int_equal(job.run.columns, 5);
    assert_int_equal(job.run.max_records, 0);
    NEAR(job.scene.roulette_weight, 0);
    NEAR(job.scene.gate_width_s, 5e-9);
    NEAR(job.scene.source.position[2], -1);
    assert_in_range(job.run.seed, 1, INT32_MAX);
    assert_int_equal(job.notes.count, 0);
}

TEST(each_flag_sets_its_field)
{
    LOAD(CUBE, "-s", "a", "--root", "out", "-E", "7", "-b", "-V", "-X", "-U", "2", "-S", "0", "-O",
         "E", "-F", "NII", "-Z", "4", "-e", "0.01", "-u", "0.5", "-k", "0", "-D", "p", "-l");
    assert_string_equal(job.id, "a");
    assert_string_equal(job.stem, "out/a");
    assert_string_equal(job.log_path, "out/a.log");
    assert_true(job.scene.reflect && job.scene.specular && job.run.save_reflectance);
    assert_true(job.run.seed == 7 && job.run.scaling == LF_SCALE_POSITIVE && job.show_progress);
    assert_false(job.run.save_field || job.scene.time_outside);
    assert_true(job.run.quantity == LF_ENERGY && job.format == FORMAT_NII && job.zip == ZIP_LZMA);
    NEAR(job.scene.roulette_weight, 0.01);
    NEAR(job.scene.unit_mm, 0.5);

    LOAD(CUBE, "--report", "r.json", "--png", "p.png", "-M", "-g", "10", "-A", "-t", "99");
    assert_string_equal(job.report_path, "r.json");
    assert_string_equal(job.png_path, "p.png");
    assert_true(job.dump_mask);
}

TEST(counts_keep_every_digit)
{
    LOAD(CUBE, "-n", "123456789012345");
    assert_int_equal(job.run.photons, 123456789012345);
    LOAD(CUBE, "-j", "{'Session':{'Photons':1e10,'RNGSeed':4294967295}}", "-r", "3");
    assert_int_equal(job.run.photons, 30000000000);
    assert_int_equal(job.run.seed, 4294967295);
    LOAD(CUBE, "-r", "-4");
    assert_int_equal(job.run.photons, 1000000);
    REFUSED(LF_ERR_INPUT, "-r (--repeat): cannot be 0", CUBE, "-r", "0");
    REFUSED(LF_ERR_INPUT, "over 1e15", CUBE, "-n", "1e15", "-r", "2");
    REFUSED(LF_ERR_INPUT, "-n (--photon): must be a whole number", CUBE, "-n", "1.5");
    REFUSED(LF_ERR_INPUT, "no photons", CUBE, "-n", "0");
}

TEST(overrides_merge_key_by_key)
{
    write_text("a.json", "{'Session':{'Photons':10,'RNGSeed':3,'OutputFormat':'mc2'},"
                         "'Forward':{'T0':0,'T1':4e-9,'Dt':1e-9},"
                         "'Domain':{" MEDIA ",'LengthUnit':0.5}," SOURCE
                         ",'Shapes':[{'Grid':{'Tag':1,'Size':[2,2,2]}}]}");
    LOAD("-s", "flag", "-f", "a.json", "-j",
         "{'Session':{'ID':'key'},'Forward':{'T1':8e-9},'Domain':{'Media':[[0,0,1,1.2]]},"
         "'Optode':{'Source':{'Type':'Isotropic'}}}");
    assert_string_equal(job.stem, "flag");
    assert_true(job.run.photons == 10 && job.run.seed == 3 && job.format == FORMAT_MC2);
    assert_true(job.scene.gate_count == 8 && job.scene.media_count == 1);
    assert_int_equal(job.scene.source.type, LF_SOURCE_ISOTROPIC);
    NEAR(job.scene.unit_mm, 0.5);
    NEAR(job.scene.source.position[1], 1);
}

TEST(flux_means_fluence_and_says_so)
{
    LOAD(CUBE, "-O", "flux");
    assert_true(job.run.quantity == LF_FLUENCE && has(&job.notes, "gives fluence"));
    LOAD(CUBE, "-O", "energy");
    assert_true(job.run.quantity == LF_ENERGY && job.notes.count == 0);
    LOAD(CUBE, "-O", "wl");
    assert_true(job.run.quantity == LF_JACOBIAN && job.product_count == 0);
}

TEST(gates_are_rounded_and_checked)
{
    LOAD(CUBE, "-j", "{'Forward':{'T0':1e-9,'T1':4.99999996961265e-9,'Dt':1.00000001335143e-10}}");
    assert_int_equal(job.scene.gate_count, 40);
    NEAR(job.scene.gate_start_s, 1e-9);
    REFUSED(LF_ERR_INPUT, "-j: Forward.Dt: 0 s must divide", CUBE, "-j", "{'Forward':{'Dt':0}}");
    REFUSED(LF_ERR_INPUT, "1 to 1000000 gates", CUBE, "-j", "{'Forward':{'Dt':1e-30}}");
    REFUSED(LF_ERR_INPUT, "Forward.T1: must be later", CUBE, "-j", "{'Forward':{'T0':1}}");
}

TEST(boundaries_take_a_letter_a_face)
{
    LOAD(CUBE, "-B", "_RamcC010");
    const lf_boundary faces[] = {LF_BOUNDARY_DEFAULT, LF_BOUNDARY_FRESNEL, LF_BOUNDARY_OPEN,
                                 LF_BOUNDARY_MIRROR,  LF_BOUNDARY_CYCLIC,  LF_BOUNDARY_CYCLIC};
    assert_memory_equal(job.scene.boundaries, faces, sizeof faces);
    assert_memory_equal(job.scene.detect_faces, ((const bool[6]){false, true}), 6);
    REFUSED(LF_ERR_INPUT, "letter 3 of 'cc-cc-'", CUBE, "-B", "cc-cc-");
    REFUSED(LF_ERR_INPUT, "must be 0 or 1", CUBE, "-B", "aaaaaaa");
}

TEST(record_settings_combine)
{
    LOAD(CUBE, "-w", "wsd", "-H", "1e3");
    assert_true(job.run.columns == 67 && job.run.max_records == 1000 && !job.run.stop_when_full);
    LOAD(CUBE, "-j", "{'Session':{'SaveDataMask':0,'DoPartialPath':false}}", "-x", "-m");
    assert_true(job.run.columns == 61 && job.run.detect);
    LOAD(CUBE, "-j", "{'Session':{'DoSaveExit':true,'DoPartialPath':false}}");
    assert_false(job.run.detect);
    LOAD(CUBE, "-d", "3");
    assert_true(job.run.stop_when_full && job.run.max_records == 1000000);
    REFUSED(LF_ERR_INPUT, "any of D, S, P, M, X, V, W", CUBE, "-w", "dpq");
}

TEST(what_is_not_built_is_refused_by_name)
{
    static const char *const cases[][3] = {
        {"-F", "tx3", "tx3"},
        {"-K", "97", "svmc"},
        {"-w", "DI", "polarisation"},
        {"-N", "atlas", "downloading"},
        {"--gscatter", "5", "isotropic"},
        {"-j", "{'Optode':{'Detector':[{'Pos':[1,1,0],'R':-1}]}}", "exclusion"},
        {"-j", "{'Domain':{'MieScatter':[[0,1,1,1,1]]}}", "polarisation"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        REFUSED(LF_ERR_UNSUPPORTED, cases[i][2], CUBE, cases[i][0], cases[i][1]);
    REFUSED(LF_ERR_UNSUPPORTED, "not shipped", "--bench", "colin27");
    LOAD(CUBE, "-j", "{'Session':{'DoSaveSeed':false},'Optode':{'Source':{'SrcNum':1}}}");
    LOAD(CUBE, "-j", "{'Session':{'DoSaveSeed':1,'OutputFormat':'tx3'}}", "-q", "0", "-F", "mc2");
}

TEST(misspellings_are_refused_and_strangers_listed)
{
    REFUSED(LF_ERR_INPUT, "-j: Session: unknown key 'Photon'; did you mean 'Photons'?", CUBE, "-j",
            "{'Session':{'Photon':1}}");
    REFUSED(LF_ERR_INPUT, "did you mean 'Optode'?", CUBE, "-j", "{'Optodes':{}}");
    REFUSED(LF_ERR_INPUT, "did you mean 'DoMismatch'?", CUBE, "-j", "{'Session':{'DoMissmach':1}}");
    REFUSED(LF_ERR_INPUT, "did you mean 'Tag'?", CUBE, "-P", "{'Shapes':[{'Box':{'Tga':1}}]}");
    REFUSED(LF_ERR_INPUT, "did you mean --photon?", CUBE, "--photons", "5");
    REFUSED(LF_ERR_INPUT, "-C: does not apply to voxels", CUBE, "-C", "0");
    REFUSED(LF_ERR_INPUT, "-n: needs a value", CUBE, "-n", "-b");
    LOAD(CUBE, "-j", "{'Help':{'Session':'x'},'Version':2,'Session':{'_Photons':1,'Author':'a'}}");
    assert_int_equal(job.notes.count, 4);
    assert_true(has(&job.notes, "key Help") && has(&job.notes, "Session.Author"));
}

TEST(json_is_read_as_people_save_it)
{
    write_text("b.JSON", "\xEF\xBB\xBF{\r\n'help':'two\r\n\tlines','SESSION':{'photons':'20.0',"
                         "'doMismatch':0.0},'domain':{" MEDIA "},'Domain.Dim':[2.0,3,4e0]," SOURCE
                         ",'shapes':{'box':{'tag':1.0,'o':[0,0,0],'size':[9,9,9]}}}\r\n\r\n");
    LOAD("-f", "b.JSON");
    assert_true(job.run.photons == 20 && !job.scene.reflect && job.scene.volume.size[2] == 4);
    assert_int_equal(((const uint8_t *)job.scene.volume.voxels)[23], 1);
    LOAD(CUBE, "-j", "{'Session':{'Photons':1,'Photons':2}}");
    assert_true(job.run.photons == 1 && has(&job.notes, "given twice"));
}

TEST(malformed_json_is_located)
{
    write_text("c.json", "{\n 'Session': {'Photons': 1\n  'ID': 'x'}}");
    REFUSED(LF_ERR_INPUT, "c.json: line 3, column 3: malformed JSON", "-f", "c.json");
    REFUSED(LF_ERR_INPUT, "-f: line 1, column 12: the JSON ends too early", "-f", "{'Session':");
    REFUSED(LF_ERR_INPUT, "malformed", "-f", "{} {}");
    REFUSED(LF_ERR_INPUT, "a comma cannot end", "-f", "{'a':[1, ]}");
    REFUSED(LF_ERR_INPUT, "a comma cannot end", "-f", "{'a':1,\n}");
    REFUSED(LF_ERR_INPUT, "no comments", "-f", "{ // note\n}");
    REFUSED(LF_ERR_INPUT, "backslash twice", "-f", "{'a':'C:\\data'}");
    REFUSED(LF_ERR_INPUT, "'-_Inf_'", "-f", "{'a':-Infinity}");
    write_bytes("wide.json", "\xFF\xFE{\0}\0", 6);
    REFUSED(LF_ERR_INPUT, "UTF-16", "-f", "wide.json");
    char deep[5000] = {};
    memset(deep, '[', sizeof deep - 1);
    write_text("deep.json", deep);
    REFUSED(LF_ERR_INPUT, "nested deeper than 1000", "-f", "deep.json");
    REFUSED(LF_ERR_IO, "absent.json", "-f", "absent.json");
}

TEST(outputs_are_named_even_after_a_failure)
{
    write_text("d.json", "{'Session':{'Photons':,'ID' : 'run\\/1','OutputFormat':'mc2'");
    REFUSED(LF_ERR_INPUT, "malformed", "-f", "d.json", "--root", "out/");
    assert_string_equal(job.stem, "out/run/1");
    assert_int_equal(job.format, FORMAT_MC2);
    REFUSED(LF_ERR_INPUT, "--oops", "--oops", "1", CUBE, "-F", "nii");
    assert_true(strcmp(job.stem, "cube60") == 0 && job.format == FORMAT_NII);
    REFUSED(LF_ERR_IO, "absent", "-f", "absent.json", "-s", "named");
    assert_string_equal(job.stem, "named");
    REFUSED(LF_ERR_IO, "absent", "-f", "absent.json");
    assert_null(job.stem);
    REFUSED(LF_ERR_INPUT, "no photons", "-f", "{'Domain':{'VolumeFile':'default.nii'}}");
    assert_true(has(&job.inputs, "default.nii"));
    write_text("e.json", "{}");
    REFUSED(LF_ERR_INPUT, "e.json: Session.Photons", "-f", "e.json");
    assert_string_equal(job.stem, "e.json");
}

TEST(library_errors_take_the_inputs_names)
{
    LOAD(CUBE);
    expect_located("media[2].g: bad", "cube60: Domain.Media[2].g: bad");
    expect_located("source.direction: bad", "cube60: Optode.Source.Dir: bad");
    expect_located("source: bad", "cube60: Optode.Source: bad");
    expect_located("detectors[1].radius: bad", "cube60: Optode.Detector[1].R: bad");
    expect_located("volume.voxels: bad", "cube60: Shapes: bad");
    expect_located("photons were lost", "photons were lost");
}

TEST(every_benchmark_loads_under_its_name)
{
    for (size_t i = 0; benchmark_name(i); i++) {
        LOAD("-Q", benchmark_name(i));
        assert_string_equal(job.stem, benchmark_name(i));
        assert_true(job.run.photons == 1000000 && job.notes.count == 0);
    }
    LOAD("-Q", "spherebox");
    assert_true(job.scene.gate_count == 50 && job.run.seed == 1648335518 && !job.run.detect);
    NEAR(job.scene.media[2].mua, 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_choose_the_action),
        cmocka_unit_test(flags_choose_the_device),
        cmocka_unit_test(help_comes_from_the_table),
        cmocka_unit_test(defaults_are_those_of_mcx),
        cmocka_unit_test(each_flag_sets_its_field),
        cmocka_unit_test(counts_keep_every_digit),
        cmocka_unit_test(overrides_merge_key_by_key),
        cmocka_unit_test(flux_means_fluence_and_says_so),
        cmocka_unit_test(gates_are_rounded_and_checked),
        cmocka_unit_test(boundaries_take_a_letter_a_face),
        cmocka_unit_test(record_settings_combine),
        cmocka_unit_test(what_is_not_built_is_refused_by_name),
        cmocka_unit_test(misspellings_are_refused_and_strangers_listed),
        cmocka_unit_test(json_is_read_as_people_save_it),
        cmocka_unit_test(malformed_json_is_located),
        cmocka_unit_test(outputs_are_named_even_after_a_failure),
        cmocka_unit_test(library_errors_take_the_inputs_names),
        cmocka_unit_test(every_benchmark_loads_under_its_name),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
