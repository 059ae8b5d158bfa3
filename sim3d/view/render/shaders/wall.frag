flat in vec3 paint;
flat in vec4 window;
flat in vec2 kind_and_seed;
in vec3 bay_storey_height;

const float SHOP = 3.0, HOUSE_FRONT = 4.0;

// How much of this pixel lies inside a box, so that far windows blend instead of sparkling.
float inside(vec2 from_middle, vec2 half_size, vec2 pixels_per_unit) {
    vec2 cover = clamp((half_size - abs(from_middle)) * pixels_per_unit + 0.5, 0.0, 1.0);
    return cover.x * cover.y;
}

// A reflection of the sky, with a streak across it, and wares on show low down.
vec3 shop_window(vec2 at, float up, float chance, bool door, vec2 sharp) {
    vec3 pane = mix(vec3(0.30, 0.37, 0.42), vec3(0.56, 0.70, 0.79), 0.7 * up + 0.2 * chance);
    float ware = fract((floor(at.x * 6.1) + 9.0) * (chance + 0.31) * 3.7);
    vec2 from_ware = vec2(fract(at.x * 6.1) - 0.5, up);
    float on_show = door ? 0.0 : inside(from_ware, vec2(0.34, 0.1 + 0.25 * ware), sharp * vec2(0.16, 0.55));
    pane = mix(pane, 0.68 + 0.25 * (abs(fract(ware * 5.0 + vec3(0.0, 0.2, 0.4)) - 0.5) * 4.0 - 1.0), 0.7 * on_show);
    return pane + 0.06 * clamp((0.08 - abs(at.x - 0.6 * at.y + 0.5 * chance - 0.25)) * sharp.x, 0.0, 1.0);
}

// Most shops and about half of the rooms have a light on after dark, each of its own warmth.
vec3 with_lights(vec3 colour, vec3 pane, float glass, float chance, bool shop) {
#ifdef LAMPS
    float habit = fract(chance * 7.31);
    vec3 lamp = shop ? pane * vec3(0.9, 0.62, 0.3) + vec3(0.56, 0.45, 0.3)
                     : mix(vec3(1.0, 0.72, 0.36), vec3(1.0, 0.93, 0.72), chance);
    return mix(colour, lamp, glass * step(habit, (shop ? 0.95 : 0.45) * dark) * (1.0 - 0.3 * habit));
#else
    return colour;
#endif
}

void main() {
    vec2 grid = bay_storey_height.xy, cell = floor(grid), sharp = 1.0 / (fwidth(grid) + 1e-5);
    float chance = fract(dot(cell, vec2(0.3719, 0.6113)) + kind_and_seed.y * 0.173);
    chance = fract(chance * (chance + 1.0) * 37.0);
    bool shop = kind_and_seed.x == SHOP;
#ifdef DETAILED
    bool door = cell.x == 1.0 && (shop || kind_and_seed.x == HOUSE_FRONT);
#else
    const bool door = false;
#endif

    float bottom = door ? 0.05 : window.y;
    vec2 half_size = vec2(door && shop ? 0.27 : window.x, 0.5 * (window.z - bottom));
    vec2 at = grid - cell - vec2(0.5, bottom + half_size.y);
    float frame = inside(at, half_size + window.w, sharp), glass = inside(at, half_size, sharp);

#ifdef DETAILED
    float up = at.y / (2.0 * half_size.y + 1e-5) + 0.5;
    float bar = clamp((0.4 * window.w - abs(at.x)) * sharp.x + 0.5, 0.0, min(1.0, window.w * sharp.x));
    glass *= shop && !door ? 1.0 : 1.0 - bar;
    vec3 pane = mix(vec3(0.20, 0.29, 0.39), vec3(0.47, 0.63, 0.76), 0.55 * up + 0.4 * chance);
    if (shop) pane = shop_window(at, up, chance, door, sharp);
    else if (door) pane = vec3(0.42, 0.24, 0.18);
    else if (chance > 0.75 && up > 2.2 - 1.8 * chance) pane = vec3(0.84, 0.82, 0.74);  // a blind
    pane *= 1.0 - 0.3 * clamp((up - 0.88) * 25.0, 0.0, 1.0);  // the lintel's shadow
    float near_ground = min(1.0, 0.88 + 0.022 * bay_storey_height.z);
#else
    vec3 pane = vec3(0.27, 0.38, 0.48) + (0.3 * at.y + 0.12 * chance);
    const float near_ground = 1.0;
#endif

    vec3 colour = mix(mix(paint, vec3(0.96, 0.94, 0.89), frame), pane, glass) * near_ground;
    pixel = through_haze(with_lights(colour * lighted(), pane, door && !shop ? 0.0 : glass, chance, shop));
}
