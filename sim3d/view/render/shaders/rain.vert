// Each drop falls through a box that repeats for ever, of which the copy before the eye is drawn.
uniform vec4 rain_box;  // its middle, and its side
in vec4 p3d_Vertex;  // the drop's place in a box of side 1
in vec4 detail;  // which side of the streak, and which end
out float strength;

void main() {
    vec3 fall = vec3(0.12, 0.05, -1.0);
    float side = rain_box.w, pace = (0.5 + 0.2 * fract(p3d_Vertex.x * 91.0)) * sqrt(24.0 / side);
    vec3 inside = fract(p3d_Vertex.xyz + fall * pace * clock_s - rain_box.xyz / side) - 0.5;
    vec3 point = rain_box.xyz + side * (inside - fall * detail.y * 0.022);
    vec3 across = normalize(cross(fall, point - eye));
    point += across * detail.x * 0.7 * pixel_size * distance(point, eye);
    strength = wet * (0.4 - 0.17 * dark) * (1.0 - 0.8 * detail.y) * step(0.0, point.z + 8.0);
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(point, 1.0);
}
