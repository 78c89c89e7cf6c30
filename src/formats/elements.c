/* The colours are Jmol's. Non-metals have van der Waals radii (Bondi 1964; Mantina and others
 * 2009), as in a space-filling model. Metals and metalloids have covalent radii (Cordero and others
 * 2008), at which the atoms of a crystal about touch. All are as the Atomic Simulation Environment
 * lists them, but for the radii past curium, which are a guess. */
#include "formats/elements.h"

#include "base/error.h"

#include <ctype.h>

static const element elements[] = {
    {"H", 1.20f, 0xffffff},  {"He", 1.40f, 0xd9ffff}, {"Li", 1.28f, 0xcc80ff},
    {"Be", 0.96f, 0xc2ff00}, {"B", 1.92f, 0xffb5b5},  {"C", 1.70f, 0x909090},
    {"N", 1.55f, 0x3050f8},  {"O", 1.52f, 0xff0d0d},  {"F", 1.47f, 0x90e050},
    {"Ne", 1.54f, 0xb3e3f5}, {"Na", 1.66f, 0xab5cf2}, {"Mg", 1.41f, 0x8aff00},
    {"Al", 1.21f, 0xbfa6a6}, {"Si", 1.11f, 0xf0c8a0}, {"P", 1.80f, 0xff8000},
    {"S", 1.80f, 0xffff30},  {"Cl", 1.75f, 0x1ff01f}, {"Ar", 1.88f, 0x80d1e3},
    {"K", 2.03f, 0x8f40d4},  {"Ca", 1.76f, 0x3dff00}, {"Sc", 1.70f, 0xe6e6e6},
    {"Ti", 1.60f, 0xbfc2c7}, {"V", 1.53f, 0xa6a6ab},  {"Cr", 1.39f, 0x8a99c7},
    {"Mn", 1.39f, 0x9c7ac7}, {"Fe", 1.32f, 0xe06633}, {"Co", 1.26f, 0xf090a0},
    {"Ni", 1.24f, 0x50d050}, {"Cu", 1.32f, 0xc88033}, {"Zn", 1.22f, 0x7d80b0},
    {"Ga", 1.22f, 0xc28f8f}, {"Ge", 1.20f, 0x668f8f}, {"As", 1.19f, 0xbd80e3},
    {"Se", 1.90f, 0xffa100}, {"Br", 1.85f, 0xa62929}, {"Kr", 2.02f, 0x5cb8d1},
    {"Rb", 2.20f, 0x702eb0}, {"Sr", 1.95f, 0x00ff00}, {"Y", 1.90f, 0x94ffff},
    {"Zr", 1.75f, 0x94e0e0}, {"Nb", 1.64f, 0x73c2c9}, {"Mo", 1.54f, 0x54b5b5},
    {"Tc", 1.47f, 0x3b9e9e}, {"Ru", 1.46f, 0x248f8f}, {"Rh", 1.42f, 0x0a7d8c},
    {"Pd", 1.39f, 0x006985}, {"Ag", 1.45f, 0xc0c0c0}, {"Cd", 1.44f, 0xffd98f},
    {"In", 1.42f, 0xa67573}, {"Sn", 1.39f, 0x668080}, {"Sb", 1.39f, 0x9e63b5},
    {"Te", 1.38f, 0xd47a00}, {"I", 1.98f, 0x940094},  {"Xe", 2.16f, 0x429eb0},
    {"Cs", 2.44f, 0x57178f}, {"Ba", 2.15f, 0x00c900}, {"La", 2.07f, 0x70d4ff},
    {"Ce", 2.04f, 0xffffc7}, {"Pr", 2.03f, 0xd9ffc7}, {"Nd", 2.01f, 0xc7ffc7},
    {"Pm", 1.99f, 0xa3ffc7}, {"Sm", 1.98f, 0x8fffc7}, {"Eu", 1.98f, 0x61ffc7},
    {"Gd", 1.96f, 0x45ffc7}, {"Tb", 1.94f, 0x30ffc7}, {"Dy", 1.92f, 0x1fffc7},
    {"Ho", 1.92f, 0x00ff9c}, {"Er", 1.89f, 0x00e675}, {"Tm", 1.90f, 0x00d452},
    {"Yb", 1.87f, 0x00bf38}, {"Lu", 1.87f, 0x00ab24}, {"Hf", 1.75f, 0x4dc2ff},
    {"Ta", 1.70f, 0x4da6ff}, {"W", 1.62f, 0x2194d6},  {"Re", 1.51f, 0x267dab},
    {"Os", 1.44f, 0x266696}, {"Ir", 1.41f, 0x175487}, {"Pt", 1.36f, 0xd0d0e0},
    {"Au", 1.36f, 0xffd123}, {"Hg", 1.32f, 0xb8b8d0}, {"Tl", 1.45f, 0xa6544d},
    {"Pb", 1.46f, 0x575961}, {"Bi", 1.48f, 0x9e4fb5}, {"Po", 1.40f, 0xab5c00},
    {"At", 2.02f, 0x754f45}, {"Rn", 2.20f, 0x428296}, {"Fr", 2.60f, 0x420066},
    {"Ra", 2.21f, 0x007d00}, {"Ac", 2.15f, 0x70abfa}, {"Th", 2.06f, 0x00baff},
    {"Pa", 2.00f, 0x00a1ff}, {"U", 1.96f, 0x008fff},  {"Np", 1.90f, 0x0080ff},
    {"Pu", 1.87f, 0x006bff}, {"Am", 1.80f, 0x545cf2}, {"Cm", 1.69f, 0x785ce3},
    {"Bk", 1.70f, 0x8a4fe3}, {"Cf", 1.70f, 0xa136d4}, {"Es", 1.70f, 0xb31fd4},
    {"Fm", 1.70f, 0xb31fba}, {"Md", 1.70f, 0xb30da6}, {"No", 1.70f, 0xbd0d87},
    {"Lr", 1.70f, 0xc70066}};

const element *element_numbered(size_t atomic_number)
{
    return atomic_number - 1 < COUNT(elements) ? &elements[atomic_number - 1] : nullptr;
}

const element *element_named(span symbol)
{
    size_t length = span_length(symbol);
    if (length < 1 || length > 2) return nullptr;
    int first = toupper((unsigned char)symbol.at[0]);
    int second = length == 2 ? tolower((unsigned char)symbol.at[1]) : '\0';
    if (first == 'D' && !second) first = 'H';
    for (const element *e = elements; e < elements + COUNT(elements); e++)
        if (e->symbol[0] == first && e->symbol[1] == second) return e;
    return nullptr;
}

const element *element_of_atom(span name)
{
    static const char *const ions[][2] = {
        {"NA SOD", "Na"}, {"CL CLA", "Cl"}, {"POT", "K"}, {"CAL", "Ca"}};
    while (name.at < name.end && isdigit((unsigned char)*name.at))
        name.at++;
    span letters = {name.at, name.at};
    while (letters.end < name.end && isalpha((unsigned char)*letters.end))
        letters.end++;
    for (size_t i = 0; i < COUNT(ions); i++)
        if (span_among(letters, ions[i][0])) return element_named(span_of(ions[i][1]));
    const element *whole = element_named(letters);
    if (span_length(letters) < 2 || (whole && islower((unsigned char)letters.at[1]))) return whole;
    span initial = {letters.at, letters.at + 1};
    return span_among(initial, "H C N O P S") ? element_named(initial) : whole;
}
