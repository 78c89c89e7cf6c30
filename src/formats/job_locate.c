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
    {"media", "Domain.Media", NULL, false},
    {"media_count", "Domain.Media", NULL, false},
    {"source.type", "Optode.Source.Type", NULL, false},
    {"source.position", "Optode.Source.Pos", NULL, false},
    {"source.direction", "Optode.Source.Dir", NULL, false},
    {"source.focus", "Optode.Source.Dir[3]", NULL, false},
    {"source.weight", "Optode.Source.Weight", NULL, false},
    {"source.param1", "Optode.Source.Param1", NULL, false},
    {"source.param2", "Optode.Source.Param2", NULL, false},
    {"source.pattern", "Optode.Source.Pattern", NULL, false},
    {"source.pattern_sets", "Optode.Source.SrcNum", NULL, false},
    {"source.angles", "Optode.Source.AngleInverseCDF", NULL, false},
    {"source", "Optode.Source", NULL, false},
    {"detectors", "Optode.Detector", NULL, false},
    {"volume.size", "Domain.Dim", NULL, false},
    {"volume.edges", "Domain.Step", NULL, false},
    {"volume.voxels", "Shapes", NULL, true},
    {"volume", "Shapes", NULL, true},
    {"mesh.nodes", "Mesh.MeshNode", NULL, true},
    {"mesh.elements", "Mesh.MeshElem", NULL, true},
    {"mesh.labels", "Mesh.MeshElem", NULL, true},
    {"mesh.grid_step", "Domain.Step (--gridsize)", NULL, false},
    {"mesh.basis", "Session.RayTracer (-M)", NULL, false},
    {"mesh", "Mesh", NULL, true},
    {"unit_mm", "Domain.LengthUnit (-u)", NULL, false},
    {"gate_start_s", "Forward.T0", NULL, false},
    {"gate_width_s", "Forward.Dt", NULL, false},
    {"gate_count", "Forward.Dt", NULL, false},
    {"roulette_weight", "Session.MinEnergy (-e)", NULL, false},
    {"boundaries", "Session.BCFlags (-B)", "Session.DoMismatch (-b)", false},
    {"phase_cosines", "Domain.InverseCDF", NULL, false},
    {"separate_sources", "Optode.Source.ID (--srcid)", NULL, false},
    {"omega", "Optode.Source.Frequency", "Forward.Omega", false},
    {"quantity", "Session.OutputType (-O)", NULL, false},
    {"tickets", "Session.RNGSeed (-E)", NULL, false},
    {"retraced_detector", "Session.ReplayDetector (-Y)", "Session.ReplayDetector (-P)", false},
    {"target.region", "Session.TargetRegion (--target-region)", NULL, false},
    {"target.error", "Session.TargetError (--target-error)", NULL, false},
    {"target", "Session.TargetError (--target-error)", NULL, false},
    {"save_errors", "Session.DoSaveError (--error-map)", NULL, false},
    {"stop_when_full", "Session.DoPartialPath (-d 3)", NULL, false},
    {"dose", "Session.DoSaveDose (--dose)", NULL, false},
    {"photons", "Session.Photons (-n)", NULL, false},
    {"max_records", "Session.MaxDetPhoton (-H)", NULL, false},
};

static const field_name detector_members[] = {{".position", ".Pos", NULL, false},
                                              {".radius", ".R", NULL, false},
                                              {".aperture", ".NA", NULL, false},
                                              {".direction", ".Dir", NULL, false}};

static const field_name *find_name(const char *text, const field_name *list, size_t count)
{
    for (const field_name *name = list; name < list + count; name++) {
        size_t length = strlen(name->field);
        if (strncmp(text, name->field, length) == 0 && text[length] && strchr(":[.", text[length]))
            return name;
    }
    return NULL;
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
