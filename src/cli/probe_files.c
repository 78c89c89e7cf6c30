/* The files that `lightfast probe` writes. */
#include "cli/probe.h"

#include "formats/chart.h"
#include "formats/json_write.h"

static cJSON *new_member(cJSON *array)
{
    cJSON *object = array ? cJSON_CreateObject() : nullptr;
    json_put(array, nullptr, object);
    return object;
}

static void put_curve(cJSON *object, const lf_probe_section *section, const lf_probe_curve *c)
{
    cJSON_AddStringToObject(object, "placement", c->placement);
    if (*c->skipped) json_put(object, "skipped", json_new_text(c->skipped));
    cJSON *points = cJSON_AddArrayToObject(object, "points");
    for (const lf_probe_point *p = c->points; p < c->points + c->point_count; p++) {
        cJSON *point = new_member(points);
        json_put_count(point, section->x_name, p->x);
        cJSON_AddNumberToObject(point, "ps", p->ps);
        json_put_numbers(point, "quartiles_ps", (double[]){p->low_ps, p->high_ps}, 2);
        cJSON_AddBoolToObject(point, "partly_idle", p->partly_idle);
    }
    if (section->part != LF_PROBE_SIZES) return;
    cJSON *knees = cJSON_AddArrayToObject(object, "knees");
    for (const lf_probe_knee *k = c->knees; k < c->knees + c->knee_count; k++) {
        cJSON *knee = new_member(knees);
        json_put_count(knee, "bytes", k->bytes);
        cJSON_AddNumberToObject(knee, "before_ps", k->before_ps);
        cJSON_AddNumberToObject(knee, "after_ps", k->after_ps);
    }
}

static void put_section(cJSON *object, const lf_probe_section *section)
{
    cJSON_AddStringToObject(object, "title", section->title);
    if (section->skipped) cJSON_AddStringToObject(object, "skipped", section->skipped);
    cJSON *curves = cJSON_AddArrayToObject(object, "curves");
    for (size_t i = 0; i < section->curve_count; i++)
        put_curve(new_member(curves), section, &section->curves[i]);
}

lf_status probe_write_json(FILE *stream, void *user, lf_error *err)
{
    const probe_run *run = user;
    const lf_probe_section *all = run->result->sections;
    cJSON *root = cJSON_CreateObject();
    json_put_device(cJSON_AddObjectToObject(root, "device"), run->device);
    json_put_count(root, "units", lf_device_describe(run->device)->units);
    cJSON *sections = cJSON_AddObjectToObject(root, "sections");
    for (size_t i = 0; i < run->result->section_count; i++)
        put_section(cJSON_AddObjectToObject(sections, all[i].name), &all[i]);
    return json_write(stream, root, err);
}

/* What a panel points to. */
typedef struct panel_store {
    char cost[32];
    chart_series series[LF_PROBE_MOST_CURVES];
    chart_point points[LF_PROBE_MOST_CURVES][LF_PROBE_MOST_POINTS];
} panel_store;

static chart_panel panel_of(const lf_probe_section *section, panel_store *store)
{
    size_t count = 0;
    for (const lf_probe_curve *c = section->curves; c < section->curves + section->curve_count;
         c++) {
        if (!c->point_count) continue;
        for (size_t i = 0; i < c->point_count; i++) {
            const lf_probe_point *p = &c->points[i];
            store->points[count][i] = (chart_point){(double)p->x, {p->ps, p->low_ps, p->high_ps}};
        }
        store->series[count] = (chart_series){c->placement, store->points[count], c->point_count};
        count++;
    }
    snprintf(store->cost, sizeof store->cost, "ps per %s", section->access);
    return (chart_panel){
        .title = section->title,
        .x = {section->x_name, section->part == LF_PROBE_SIZES ? CHART_BYTES : CHART_LOG2},
        .y = {store->cost, CHART_LOG},
        .series = store->series,
        .series_count = count,
    };
}

lf_status probe_write_svg(FILE *stream, void *user, lf_error *)
{
    const probe_run *run = user;
    const lf_device_info *device = lf_device_describe(run->device);
    panel_store stores[LF_PROBE_MOST_SECTIONS];
    chart_panel panels[LF_PROBE_MOST_SECTIONS];
    size_t count = 0;
    for (size_t i = 0; i < run->result->section_count; i++)
        if (!run->result->sections[i].skipped)
            panels[count++] = panel_of(&run->result->sections[i], &stores[i]);
    chart_write(stream, &(chart){device->name, device->driver, panels, count});
    return LF_OK;
}
