/* The four planes of a photon's element. They are named fields, not an array, so that they can live
 * in registers. */

enum { NO_FACE = 4 };

#define PLANE_NORMAL(p, f) vector((p)->nx##f, (p)->ny##f, (p)->nz##f)
#define EACH_FACE(DO) DO(0) DO(1) DO(2) DO(3)

FUNCTION vec3 origin(const photon *p)
{
    return vector(p->x, p->y, p->z);
}

FUNCTION void set_origin(photon *p, vec3 at)
{
    p->x = at.x;
    p->y = at.y;
    p->z = at.z;
}

FUNCTION uint of_face(uint4 v, uint f)
{
    return f & 2 ? (f & 1 ? v.w : v.z) : (f & 1 ? v.y : v.x);
}

FUNCTION uint link_ahead(const photon *p)
{
    uint4 links = {p->link0, p->link1, p->link2, p->link3};
    return of_face(links, (uint)p->face);
}

FUNCTION uint link_into(uint element)
{
    return (uint)LINK_OTHER << LINK_SHIFT | (element & LINK_ELEMENT_MASK);
}

#define PLANE_ROW(R, f) R(float4, planes, 4 * (ulong)key + (f), nx##f, ny##f, nz##f, d##f)
#define ELEMENT_ROWS(R)                              \
    R(uint4, links, key, link0, link1, link2, link3) \
    PLANE_ROW(R, 0) PLANE_ROW(R, 1) PLANE_ROW(R, 2) PLANE_ROW(R, 3)

FUNCTION void take_element(CONTEXT, photon *p, uint element)
{
    p->element = element;
    FETCH(p, element, ELEMENT_ROWS);
}

FUNCTION vec3 face_normal(const photon *p)
{
    vec3 normal = PLANE_NORMAL(p, 0);
#define PICK_NORMAL(f) normal = p->face == (f) ? PLANE_NORMAL(p, f) : normal;
    PICK_NORMAL(1) PICK_NORMAL(2) PICK_NORMAL(3) return normal;
}

/* How far a point is inside a face. */
#define HEIGHT(p, f, at) dot_plus(PLANE_NORMAL(p, f), scaled(at, -1.0f), (p)->d##f)

FUNCTION bool within_planes(const photon *p, vec3 at)
{
    return minf(minf(HEIGHT(p, 0, at), HEIGHT(p, 1, at)),
                minf(HEIGHT(p, 2, at), HEIGHT(p, 3, at))) >= 0.0f;
}

/* Finds the face by which the ray leaves, and returns its distance. A point that rounding has put
 * outside a face leaves by it at once if it is heading away, so the walk corrects itself. A ray all
 * but parallel to a face does not leave by it: otherwise rounding could send one that runs along an
 * edge round it for ever. */
FUNCTION float find_exit(photon *p)
{
    float best_height = 1.0f, best_rate = 0.0f;
    int face = 0;
#define TRY_FACE(f)                                                      \
    float height##f = maxf(HEIGHT(p, f, origin(p)), 1e-20f);             \
    float rate##f = dot_plus(PLANE_NORMAL(p, f), heading(p), -0x1p-21f); \
    bool nearer##f = height##f * best_rate < best_height * rate##f;      \
    best_height = nearer##f ? height##f : best_height;                   \
    best_rate = nearer##f ? rate##f : best_rate;                         \
    face = nearer##f ? (f) : face;
    EACH_FACE(TRY_FACE)
    float at = best_rate > 0.0f ? best_height * inverse(best_rate + 0x1p-21f) : 0.0f;
    p->face = face;
    return maxf(at, p->entered_at);
}
