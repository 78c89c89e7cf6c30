#include "base/error.h"
#include "lookup/arguments.h"
#include "lookup/faults.h"

/* Knots are numbered by int, which vector reads need. */
enum { MOST_KNOTS = 1 << 30, FINE_BUCKETS = 1 << 14 };

/* More buckets leave fewer knots to compare, while the guide stays in the cache. Making a bucket
 * costs about as much as one look-up. */
static uint32_t bucket_count(size_t knots, size_t items)
{
    size_t wanted = knots > FINE_BUCKETS        ? knots
                    : knots > FINE_BUCKETS / 32 ? FINE_BUCKETS
                                                : 32 * knots;
    return (uint32_t)(wanted < items / 16 ? wanted : items / 16 + 1);
}

static lf_status make_guide(call *c, lf_array xp, lf_array guide)
{
    uint32_t buckets = (uint32_t)guide.length - 1;
    launch *l = call_launch(c, STEP_GUIDE);
    give_array(l, "xp", xp);
    give_output(l, "guide", guide);
    launch_value(l, "buckets", &buckets, sizeof buckets);
    call_run(c, STEP_GUIDE, call_items(c, xp.length > buckets ? xp.length : guide.length));
    return call_met_fault(c) ? refuse_knot(c, xp) : c->status;
}

static lf_status evaluate(call *c, lf_array x, lf_curve curve, lf_array guide, lf_array out)
{
    uint32_t buckets = (uint32_t)guide.length - 1;
    int own_left = curve.left != nullptr, own_right = curve.right != nullptr;
    double left = own_left ? *curve.left : 0, right = own_right ? *curve.right : 0;
    launch *l = call_launch(c, STEP_INTERP);
    give_array(l, name_by_width("real", x).text, x);
    give_array(l, "xp", curve.xp);
    give_array(l, "fp", curve.fp);
    give_array(l, "guide", guide);
    give_output(l, "out", out);
    launch_value(l, "buckets", &buckets, sizeof buckets);
    launch_value(l, "own_left", &own_left, sizeof own_left);
    launch_value(l, "own_right", &own_right, sizeof own_right);
    launch_value(l, "left", &left, sizeof left);
    launch_value(l, "right", &right, sizeof right);
    return call_run(c, STEP_INTERP, call_items(c, x.length));
}

lf_status lf_interp(lf_lookup *lookup, lf_array x, lf_curve curve, lf_array out,
                    lf_placement_report *report, lf_error *err)
{
    call c = call_begin(lookup, report, err);
    call_check_array(&c, "x", x, REALS);
    call_check_array(&c, "xp", curve.xp, DOUBLES);
    call_check_array(&c, "fp", curve.fp, DOUBLES);
    call_check_array(&c, "out", out, DOUBLES);
    call_check_length(&c, "fp", curve.fp, curve.xp.length);
    call_check_length(&c, "out", out, x.length);
    if (c.status) return c.status;
    if (!curve.xp.length || curve.xp.length > MOST_KNOTS)
        return FAIL(err, LF_ERR_INPUT, "xp: must have from 1 to %d knots, not %zu", MOST_KNOTS,
                    curve.xp.length);

    lf_array guide =
        call_scratch(&c, STEP_GUIDE, LF_UINT32, bucket_count(curve.xp.length, x.length) + 1);
    lf_status status = make_guide(&c, curve.xp, guide);
    return status || !x.length ? status : evaluate(&c, x, curve, guide, out);
}
