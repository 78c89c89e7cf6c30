/* The charts' axes, and text and values that could spoil an SVG file. */
#include "support/scratch.h"
#include "support/unit.h"

#include "formats/chart_ruler.h"

#include <math.h>
#include <string.h>

static const char *draw(const chart_panel *panel)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    chart_write(stream, &(chart){.panels = panel, .panel_count = 1});
    fclose(stream);
    scratch_adopt(text, free);
    return text;
}

static ruler ruler_over(chart_scale scale, double low, double high)
{
    ruler r = ruler_begin(scale, 0, 1);
    ruler_include(&r, low);
    ruler_include(&r, high);
    ruler_finish(&r);
    return r;
}

TEST(every_axis_spans_its_values)
{
    for (chart_scale scale = CHART_LINEAR; scale <= CHART_BYTES; scale++)
        for (int i = -40; i <= 40; i++)
            for (int k = 0; k <= 60; k++) {
                double low = pow(10, i / 4.0), high = low * pow(2, k * k / 40.0);
                ruler r = ruler_over(scale, low, high);
                double from = ruler_place(&r, low), to = ruler_place(&r, high);
                CHECK(from > -1e-9 && from <= to && to < 1 + 1e-9 && (k < 7 || to - from > 0.2),
                      "scale %d puts %g and %g at %g and %g", scale, low, high, from, to);
            }
}

TEST(ticks_are_round)
{
    static const struct {
        chart_scale scale;
        double low, high;
        const char *labels;
    } cases[] = {
        {CHART_LINEAR, -0.1, 0.25, "-0.1,-0.05,0,0.05,0.1,0.15,0.2,0.25,"},
        {CHART_LINEAR, 600, 23000, "0,5k,10k,15k,20k,25k,"},
        {CHART_LOG, 3, 70, "2,5,10,20,50,100,"},
        {CHART_LOG, 3, 7e4, "1,10,100,1000,10k,100k,"},
        {CHART_BYTES, 512, 3000, "512 B,1 KiB,2 KiB,4 KiB,"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        ruler r = ruler_over(cases[i].scale, cases[i].low, cases[i].high);
        char labels[512] = "", *end = labels;
        for (size_t k = 0; k < r.tick_count; k++)
            end += sprintf(end, "%s,", ruler_label(&r, r.ticks[k]).text);
        assert_string_equal(labels, cases[i].labels);
    }
}

TEST(all_text_is_escaped)
{
    const char *raw = "<&\1\xff\xc3\xa9>", *safe = ">&#60;&#38; ?\xc3\xa9&#62;<";
    chart_bar bar = {raw, {.middle = NAN}, raw, false};
    chart_series series = {.label = raw};
    chart_panel panels[] = {
        {raw, .x = {.title = raw}, .bars = &bar, .bar_count = 1},
        {raw, .x = {.title = raw}, .y = {.title = raw}, .series = &series, .series_count = 1},
    };
    for (size_t i = 0; i < LENGTH(panels); i++) {
        int found = 0;
        for (const char *at = draw(&panels[i]); (at = strstr(at, safe)); at++)
            found++;
        assert_int_equal(found, 4);
    }
}

TEST(values_off_the_axis_leave_gaps)
{
    const chart_point points[] = {{1, {1, 0, 2}}, {2, {NAN, 0, 0}}, {3, {INFINITY, 0, 0}},
                                  {4, {0, 0, 0}}, {-1, {1, 0, 0}},  {5, {2, 1, INFINITY}}};
    chart_series series = {nullptr, points, LENGTH(points)};
    const char *svg = draw(&(chart_panel){
        .x.scale = CHART_LOG, .y.scale = CHART_LOG, .series = &series, .series_count = 1});
    CHECK(!strstr(svg, "nan") && !strstr(svg, "inf"), "%s", svg);
    CHECK(strstr(svg, "d='M88.0 296.0M832.0 32.0'"), "the ends are joined or misplaced: %s", svg);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_axis_spans_its_values),
        cmocka_unit_test(ticks_are_round),
        cmocka_unit_test(all_text_is_escaped),
        cmocka_unit_test(values_off_the_axis_leave_gaps),
    };
    return cmocka_run_group_tests(tests, nullptr, scratch_clear);
}
