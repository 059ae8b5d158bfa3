void main() {
    pixel = through_haze(lit());
}
