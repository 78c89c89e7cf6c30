/* As little as can be compiled and checked. */
KERNEL(square, OUT(uint, squares))
{
    SET(squares, ITEM, (uint)(ITEM * ITEM));
}
