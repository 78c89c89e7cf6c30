/* Photon jobs, through the command's own loader. */
#include "binding.h"

#include "base/parallel.h"
#include "base/system.h"
#include "cli/photon.h"

#include <lightfast/why.h>

static const char capsule_name[] = "lightfast.photon";

/* It lives as long as any array of its results. */
typedef struct held_run {
    photon_run run;
    words line;
    PyObject *held; /* The flags' text, and the arrays that the job borrows. */
} held_run;

static void drop_input(held_run *h)
{
    lf_scene_free(h->run.scene);
    h->run.scene = nullptr;
    job_free(&h->run.job);
    Py_CLEAR(h->held);
}

static void drop_run(PyObject *capsule)
{
    held_run *h = PyCapsule_GetPointer(capsule, capsule_name);
    drop_input(h);
    job_results_free(&h->run.results);
    free(h);
}

static lf_status parse_flags(held_run *h, lf_error *err)
{
    photon_flags *flags = &h->run.flags;
    lf_status status = photon_flags_parse(h->line.count, h->line.each, flags, err);
    bool runs = (flags->action == ACTION_RUN && !flags->list_devices) || !h->line.count;
    return status || runs ? status : FAIL(err, LF_ERR_INPUT, "these options ask for no run");
}

static lf_status load(photon_run *run, lf_error *err)
{
    LIMIT_THREADS(run->flags.threads);
    double start = system_now_ms();
    lf_status status = job_load(&run->flags, &run->job, nullptr, nullptr, err);
    run->times.read = system_now_ms() - start;
    if (status) return status;
    if (run->job.dump_path)
        return FAIL(err, LF_ERR_UNSUPPORTED, "not supported: --dumpjson from Python");
    status = lf_scene_create(&run->job.scene, &run->scene, err);
    run->times.prepare = system_now_ms() - start - run->times.read;
    if (status) job_locate_error(&run->job, err);
    run->output = (photon_output){.job = &run->job,
                                  .scene = run->scene,
                                  .results = &run->results,
                                  .threads = run->flags.threads};
    return status;
}

/* Reads the job and makes its scene. The GIL is released if it gives a seat, whose status says
 * how that went. */
static seat *begin(held_run *h, PyObject *line, PyObject *layers, bool takes_several,
                   PyObject *progress)
{
    photon_run *run = &h->run;
    run->times.start = system_now_ms();
    h->held = Py_BuildValue("[O]", line);
    if (!h->held || !read_words(line, &h->line)) return nullptr;
    lf_error err;
    lf_status status = parse_flags(h, &err);
    if (status) {
        raise_failure(status, &err);
        return nullptr;
    }

    cJSON *documents = document_of(layers, h->held);
    seat *s = documents ? seat_begin(&run->flags, takes_several, progress) : nullptr;
    if (s) {
        run->times.device = system_now_ms() - run->times.start;
        run->device = s->device;
        run->scale = s->scale;
        run->flags.documents = documents;
        s->status = load(run, &s->err);
    }
    cJSON_Delete(documents);
    return s;
}

/* Gives `value` to the dict. If either is nullptr, so is *dict afterwards. */
static void put(PyObject **dict, const char *key, PyObject *value)
{
    if (!*dict || !value || PyDict_SetItemString(*dict, key, value)) Py_CLEAR(*dict);
    Py_DecRef(value);
}

static PyObject *describe_field(PyObject *owner, job_field field, const char *key)
{
    const lf_field_shape *s = &field.shape;
    return Py_BuildValue("N(nnnnnnnn)s",
                         share_memory(owner, field.values, field.count * sizeof *field.values),
                         s->patterns, s->cells[0], s->cells[1], s->cells[2], s->gates, s->detectors,
                         s->sources, s->parts, key);
}

static PyObject *describe_fields(PyObject *owner, const photon_run *run)
{
    static const char *const names[JOB_CONTENTS] = {[CONTENT_FIELD] = "field",
                                                    [CONTENT_SECOND] = "second",
                                                    [CONTENT_ERRORS] = "errors",
                                                    [CONTENT_SURFACE] = "surface",
                                                    [CONTENT_IMAGE] = "image"};
    const lf_result *r = run->results.result;
    PyObject *fields = PyDict_New();
    for (job_content c = 0; c < JOB_CONTENTS; c++) {
        job_field field = run->results.fields[c];
        if (field.values)
            put(&fields, names[c], describe_field(owner, field, output_quantity(&run->job, c).key));
    }
    if (run->job.product_count && r->field)
        put(&fields, "forward",
            describe_field(owner, (job_field){r->field, r->shape, r->field_count}, "flux"));
    return fields;
}

static PyObject *describe_columns(const photon_run *run)
{
    PyObject *list = PyList_New(0);
    for (unsigned group = 0; group < RECORD_GROUPS; group++) {
        column_span span = output_columns(run->scene, run->results.result, 1U << group);
        append(&list, Py_BuildValue("nn", span.first, span.width));
    }
    return list;
}

typedef struct packed_paths {
    const photon_output *output;
    uint32_t *rows;
} packed_paths;

static void pack_points(void *shared, size_t first, size_t end)
{
    const packed_paths *p = shared;
    for (size_t i = first; i < end; i++)
        output_waypoint(p->output, i, p->rows + i * POINT_COLUMNS);
}

/* The trajectories as MCX and MMC have them. These rows take the place of the points. */
static PyObject *pack_paths(PyObject *owner, photon_run *run)
{
    lf_trajectories *paths = &run->results.trajectories;
    size_t bytes = paths->count * POINT_COLUMNS * sizeof(uint32_t);
    packed_paths p = {&run->output, bytes ? dense_realloc(nullptr, bytes) : nullptr};
    if (bytes && !p.rows) return PyErr_NoMemory();
    parallel_ranges(paths->count, PARALLEL_ITEMS, run->flags.threads, pack_points, &p);
    free(paths->points);
    paths->points = (lf_waypoint *)p.rows;
    return share_memory(owner, p.rows, bytes);
}

/* The labels' bytes, their width and their shape. */
static PyObject *describe_labels(const photon_run *run, array_view view)
{
    PyObject *bytes = PyByteArray_FromStringAndSize(nullptr, (Py_ssize_t)array_bytes(&view));
    if (bytes) view.fill(&view, 0, view.count, PyByteArray_AsString(bytes));
    const uint32_t *size = run->job.scene.volume.size;
    return Py_BuildValue("Nn(III)", bytes, value_bytes(view.type), size[0], size[1], size[2]);
}

static lf_status write_summary(FILE *stream, void *run, lf_error *)
{
    photon_print_summary(stream, run);
    return LF_OK;
}

static PyObject *describe(PyObject *owner, photon_run *run, bool whole)
{
    const lf_result *r = run->results.result;
    const lf_trajectories *paths = &run->results.trajectories;
    const lf_scene_def *def = &run->job.scene;
    PyObject *raw = PyDict_New();
#define SHARE(data, count) share_memory(owner, data, (count) * sizeof *(data))
    if (raw) put(&raw, "report", written_by(photon_write_report, run));
    if (raw && whole) put(&raw, "summary", written_by(write_summary, run));
    put(&raw, "fields", describe_fields(owner, run));
    put(&raw, "columns", describe_columns(run));
    size_t kept = run->job.save_detected ? r->record_count : 0;
    put(&raw, "records", SHARE(r->records, kept * r->record_width));
    put(&raw, "arrivals", SHARE(r->arrivals, kept));
    put(&raw, "has_seeds", PyBool_FromLong(run->job.save_seeds));
    put(&raw, "faces", SHARE(r->faces, r->face_count));
    if (whole)
        put(&raw, "waypoints", SHARE(paths->points, paths->count));
    else
        put(&raw, "paths", pack_paths(owner, run));
    if (!whole && def->volume.voxels && run->job.run.save_reflectance)
        put(&raw, "labels", describe_labels(run, output_labels(&run->output)));
    put(&raw, "media",
        PyBytes_FromStringAndSize((const char *)def->media,
                                  (Py_ssize_t)(def->media_count * sizeof *def->media)));
    return raw;
}

/* Unless `whole`, the result has only what pmcx's needs, and keeps neither the job nor its scene.
 */
PyObject *py_photon(PyObject *arguments)
{
    PyObject *line, *layers, *progress;
    int whole;
    if (!PyArg_ParseTuple(arguments, "OO!Op", &line, &PyList_Type, &layers, &progress, &whole))
        return nullptr;
    held_run *h = calloc(1, sizeof *h);
    if (!h) return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(h, capsule_name, drop_run);
    if (!capsule) {
        free(h);
        return nullptr;
    }
    photon_run *run = &h->run;
    photon_job *job = &run->job;
    seat *s = begin(h, line, layers, true, progress);
    LIMIT_THREADS(run->flags.threads);
    const bool dump_mask = job->dump_mask;
    job->dump_mask = false; /* pmcx gives the labels and simulates too. */
    if (s && !s->status && whole && job->scene.volume.voxels)
        s->status = lf_volume_find_cavities(&job->scene.volume, &run->cavities, &s->err);
    if (s && !s->status) {
        job_control control = {run->flags.tuning, seat_progress, s, photon_scale_run, run};
        do {
            job_results_free(&run->results);
            run->device = s->device;
            s->status = job_simulate(job, s->device, run->scene, control, &run->results, &s->err);
        } while (seat_falls_back(s));
    }
    run->times.write_start = system_now_ms();
    PyObject *raw = s && seat_end(s) ? describe(capsule, run, whole) : nullptr;
    if (raw && dump_mask)
        put(&raw, "mask", describe_labels(run, output_marked_labels(&run->output)));
    if (!whole) drop_input(h);
    return Py_BuildValue("NN", capsule, raw);
}

PyObject *py_photon_why(PyObject *arguments)
{
    PyObject *line, *layers, *progress;
    if (!PyArg_ParseTuple(arguments, "OO!O", &line, &PyList_Type, &layers, &progress))
        return nullptr;
    held_run h = {};
    lf_why *why = nullptr;
    seat *s = begin(&h, line, layers, false, progress);
    LIMIT_THREADS(h.run.flags.threads);
    if (s && !s->status) {
        lf_run_params params = h.run.job.run;
        params.tuning = h.run.flags.tuning;
        params.progress = seat_progress;
        params.progress_user = s;
        s->status = lf_photon_why(s->device, h.run.scene, &params, &why, &s->err);
        if (s->status) job_locate_error(&h.run.job, &s->err);
    }
    PyObject *forms = s && seat_end(s) ? why_forms("photon", h.run.device, why) : nullptr;
    lf_why_free(why);
    drop_input(&h);
    return forms;
}

/* Writers note things in the run, so each call has a copy of it. */
static bool copy_run(PyObject *arguments, photon_run *copy)
{
    PyObject *capsule;
    if (!PyArg_ParseTuple(arguments, "O", &capsule)) return false;
    const held_run *h = PyCapsule_GetPointer(capsule, capsule_name);
    if (h) *copy = h->run;
    return h;
}

static lf_status write_picture(FILE *stream, void *output, lf_error *err)
{
    return picture_write(stream, output, err);
}

PyObject *py_photon_picture(PyObject *arguments)
{
    photon_run run;
    return copy_run(arguments, &run) ? written_by(write_picture, &run.output) : nullptr;
}

PyObject *py_photon_save(PyObject *arguments)
{
    photon_run run;
    if (!copy_run(arguments, &run)) return nullptr;
    input_paths inputs = photon_inputs(&run.job);
    lf_error err;
    /* The GIL stays held, because a set of files registers its drafts in the process. */
    lf_status status = photon_name_files(&run, &err);
    if (!status) status = photon_settle_files(&run, &err);
    if (!status) status = output_set_check(&run.files, inputs, &err);
    if (!status) status = output_set_write(&run.files, &err);
    PyObject *paths = status ? raise_failure(status, &err) : PyList_New(0);
    for (size_t i = 0; paths && i < run.files.count; i++)
        if (run.files.files[i].write)
            append(&paths, PyUnicode_DecodeFSDefault(run.files.files[i].path));
    output_set_free(&run.files);
    return paths;
}
