in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec4 surface;
in vec4 detail;  // bay, storey, kind of window, seed
flat out vec3 paint;
flat out vec4 window;
flat out vec2 kind_and_seed;
out vec3 bay_storey_height;

// Half width, bottom, top and frame, as shares of a bay and a storey. See Windows in buildings.py.
const vec4 WINDOWS[7] = vec4[](
    vec4(0.21, 0.30, 0.80, 0.030),
    vec4(0.33, 0.32, 0.78, 0.024),
    vec4(0.19, 0.16, 0.84, 0.028),
    vec4(0.41, 0.17, 0.72, 0.016),
    vec4(0.17, 0.30, 0.78, 0.024),
    vec4(-1.0, 0.50, 0.50, 0.000),
    vec4(0.46, 0.24, 0.90, 0.008));

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    paint = scenery_colour(surface.rgb);
    light(p3d_Vertex.xyz, p3d_Normal, vec3(1.0), 0.0);
    window = WINDOWS[int(detail.z)];
    kind_and_seed = detail.zw;
    bay_storey_height = vec3(detail.xy, p3d_Vertex.z);
}
