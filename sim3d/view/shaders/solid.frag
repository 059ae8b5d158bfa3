flat in vec3 in_shade, from_sun;
in vec3 shadow_at;

void main() {
    pixel = through_haze(in_shade + from_sun * sunlit(shadow_at));
}
