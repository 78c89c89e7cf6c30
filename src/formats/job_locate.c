/* From the library's names for its fields to the input's names for them. */
#include "base/error.h"
#include "formats/job_read.h"

#include <stdio.h>
#include <string.h>

typedef struct field_name {
    const char *field;
    const char *key;
    const char *mesh_key; /* If MMC's differs. */
    bool geometry;        /* The job knows better where it came from. */
} field_name;

/* The first match counts, so a field comes before the struct that holds it. */
static const field_name names[] = {
    {"media", "Domain.Media", nullptr, false},
    {"media_count", "Domain.Media", nullptr, false},
    {"source.type", "Optode.Source.Type", nullptr, false},
    {"source.position", "Optode.Source.Pos", nullptr, false},
    {"source.direction", "Optode.Source.Dir", nullptr, false},
    {"source.focus", "Optode.Source.Dir[3]", nullptr, false},
    {"source.weight", "Optode.Source.Weight", nullptr, false},
    {"source.param1", "Optode.Source.Param1", nullptr, false},
    {"source.param2", "Optode.Source.Param2", nullptr, false},
    {"source.pattern", "Optode.Source.Pattern", nullptr, false},
    {"source.pattern_sets", "Optode.Source.SrcNum", nullptr, false},
    {"source.angles", "Optode.Source.AngleInverseCDF", nullptr, false},
    {"source", "Optode.Source", nullptr, false},
    {"detectors", "Optode.Detector", nullptr, false},
    {"volume.size", "Domain.Dim", nullptr, false},
    {"volume.edges", "Domain.Step", nullptr, false},
    {"volume.voxels", "Shapes", nullptr, true},
    {"volume", "Shapes", nullptr, true},
    {"mesh.nodes", "Mesh.MeshNode", nullptr, true},
    {"mesh.elements", "Mesh.MeshElem", nullptr, true},
    {"mesh.labels", "Mesh.MeshElem", nullptr, true},
    {"mesh.grid_step", "Domain.Step (--gridsize)", nullptr, false},
    {"mesh.basis", "Session.RayTracer (-M)", nullptr, false},
    {"mesh", "Mesh", nullptr, true},
    {"unit_mm", "Domain.LengthUnit (-u)", nullptr, false},
    {"gate_start_s", "Forward.T0", nullptr, false},
    {"gate_width_s", "Forward.Dt", nullptr, false},
    {"gate_count", "Forward.Dt", nullptr, false},
    {"roulette_weight", "Session.MinEnergy (-e)", nullptr, false},
    {"boundaries", "Session.BCFlags (-B)", "Session.DoMismatch (-b)", false},
    {"phase_cosines", "Domain.InverseCDF", nullptr, false},
    {"separate_sources", "Optode.Source.ID (--srcid)", nullptr, false},
    {"omega", "Optode.Source.Frequency", "Forward.Omega", false},
    {"quantity", "Session.OutputType (-O)", nullptr, false},
    {"tickets", "Session.RNGSeed (-E)", nullptr, false},
    {"retraced_detector", "Session.ReplayDetector (-Y)", "Session.ReplayDetector (-P)", false},
    {"target.region", "Session.TargetRegion (--target-region)", nullptr, false},
    {"target.error", "Session.TargetError (--target-error)", nullptr, false},
    {"target", "Session.TargetError (--target-error)", nullptr, false},
    {"save_errors", "Session.DoSaveError (--error-map)", nullptr, false},
    {"stop_when_full", "Session.DoPartialPath (-d 3)", nullptr, false},
    {"dose", "Session.DoSaveDose (--dose)", nullptr, false},
    {"photons", "Session.Photons (-n)", nullptr, false},
    {"max_records", "Session.MaxDetPhoton (-H)", nullptr, false},
};

static const field_name detector_members[] = {{".position", ".Pos", nullptr, false},
                                              {".radius", ".R", nullptr, false},
                                              {".aperture", ".NA", nullptr, false},
                                              {".direction", ".Dir", nullptr, false}};

static const field_name *find_name(const char *text, const field_name *list, size_t count)
{
    for (const field_name *name = list; name < list + count; name++) {
        size_t length = strlen(name->field);
        if (strncmp(text, name->field, length) == 0 && text[length] && strchr(":[.", text[length]))
            return name;
    }
    return nullptr;
}

void job_locate_error(const photon_job *job, lf_error *err)
{
    if (!err) return;
    const lf_error cause = *err;
    const field_name *name = find_name(cause.message, names, COUNT(names));
    if (!name) return;
    const char *origin = job->origin, *key = name->key;
    if (name->mesh_key && job->dialect == DIALECT_MMC) key = name->mesh_key;
    if (name->geometry && job->geometry_key) key = job->geometry_key;
    if (job->media_path && strcmp(key, "Domain.Media") == 0) {
        origin = job->media_path;
        key = "medium";
    }

    const char *index = cause.message + strlen(name->field);
    int index_length = (int)strspn(index, "[0123456789]");
    const char *rest = index + index_length;
    const field_name *member = find_name(rest, detector_members, COUNT(detector_members));
    error_set(err, "%s: %s%.*s%s%s", origin, key, index_length, index, member ? member->key : "",
              rest + (member ? strlen(member->field) : 0));
    if (!job->detector_sources || strncmp(name->field, "source", strlen("source")) != 0) return;
    const lf_error located = *err;
    error_set(err, "%s; from source %zu on, they are the detectors, lit along their Dir",
              located.message, job_source_count(job) - job->detector_sources + 1);
}
