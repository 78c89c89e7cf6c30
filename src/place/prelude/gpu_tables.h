/* The placements of a table on a GPU. */

/* The widest load that suits every entry. The compiler uses it only to move a whole slot. */
#define WIDTH_OF(type) (sizeof(type) % 16 ? sizeof(type) & -sizeof(type) : 16)
#define DEFINE_SLOT(type, name)                                              \
    typedef struct __attribute__((aligned(WIDTH_OF(type)))) slot_of_##name { \
        type value;                                                          \
    } slot_of_##name;                                                        \
    FUNCTION type from_slot_of_##name(slot_of_##name slot)                   \
    {                                                                        \
        return slot.value;                                                   \
    }                                                                        \
    FUNCTION slot_of_##name to_slot_of_##name(type value)                    \
    {                                                                        \
        slot_of_##name slot = {value};                                       \
        return slot;                                                         \
    }
#define FROM_SLOT(name, slot) from_slot_of_##name(slot)
#define TO_SLOT(name, value) to_slot_of_##name(value)
/* An entry that holds an array stays where it is, because a copy could not be indexed. */
#define IN_PLACE(table, index) (self->table[index].value)

#define MEMBER_GLOBAL_TABLE(type, name) MEMBER_ARRAY(GLOBAL const slot_of_##name *, name)
#define MEMBER_CONSTANT_TABLE(type, name) MEMBER_ARRAY(CONSTANT_SPACE const slot_of_##name *, name)
#define MEMBER_SHARED_TABLE(type, name) MEMBER_ARRAY(LOCAL const slot_of_##name *, name)
#define MEMBER_TEXTURE_TABLE MEMBER_TABLE
#define MEMBER_TILED_TABLE(type, name) \
    MEMBER_TABLE(type, name) LOCAL slot_of_##name *tile_of_##name;

/* The whole group copies. */
#define COPY_ENTRIES(to, from, count)                                           \
    for (uint copied = THREAD_IN_GROUP; copied < (count); copied += GROUP_SIZE) \
    (to)[copied] = (from)[copied]

/* An entry is one texel of under four bytes, or some of whole words. */
#define SLOT_TEXTURE_TABLE(type, name)                                               \
    DEFINE_SLOT(type, name)                                                          \
    FUNCTION type fetch_##name(TEXTURE image, uint index)                            \
    {                                                                                \
        const uint width = WIDTH_OF(type), texels = sizeof(type) / width;            \
        union {                                                                      \
            type value;                                                              \
            uint words[(sizeof(type) + 3) / 4];                                      \
        } entry;                                                                     \
        _Pragma("unroll") for (uint i = 0; i < texels; i++)                          \
        {                                                                            \
            texel got = read_texel(image, (int)(index * texels + i), width);         \
            uint at = i * width / 4;                                                 \
            entry.words[at] = got.x;                                                 \
            if (width > 4) entry.words[at + 1] = got.y;                              \
            if (width > 8) entry.words[at + 2] = got.z, entry.words[at + 3] = got.w; \
        }                                                                            \
        return entry.value;                                                          \
    }
#define FROM_TEXTURE(table, index) fetch_##table(texture_of_##table, (uint)(index))

/* Loads the tile that starts at `first`, and gives its end. */
#define SLOT_TILED_TABLE(type, name)                                                         \
    DEFINE_SLOT(type, name)                                                                  \
    FUNCTION uint load_tile_of_##name(LOCAL slot_of_##name *tile,                            \
                                      GLOBAL const slot_of_##name *table, array_shape shape, \
                                      uint first)                                            \
    {                                                                                        \
        uint count = min(shape.length - first, shape.extent);                                \
        group_barrier();                                                                     \
        COPY_ENTRIES(tile, table + first, count);                                            \
        group_barrier();                                                                     \
        return first + count;                                                                \
    }
#define LOOP_BY_TILES(table)                                                                     \
    for (uint tile_start = 0, tile_end; tile_start < LEN(table); tile_start = tile_end)          \
        for (uint scanned = (tile_end = load_tile_of_##table(self->tile_of_##table, self->table, \
                                                             self->table##_shape, tile_start),   \
                            tile_start);                                                         \
             scanned < tile_end; scanned++)
#define ENTRY_BY_TILES(table) \
    FROM_SLOT(table, self->tile_of_##table[BENT(table, scanned - tile_start)])
