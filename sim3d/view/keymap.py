"""Which keys there are."""

from sim3d.view.options import CAMERAS, OVERLAYS

FLIGHT_KEYS = (("w", "s"), ("d", "a"), ("e", "q"))  # ahead, right and up, each with its opposite
CAMERA_KEYS = {str(key): name for key, name in enumerate(CAMERAS, 1)}
OVERLAY_KEYS = dict(zip("rctukg", OVERLAYS, strict=True))
HELP = (
    ("Click", "Inspect an agent or a junction"),
    ("Tab", "Go to whoever it waits for"),
    ("Backspace", "Close the inspector"),
    ("W A S D", "Fly; with Shift, faster"),
    ("Q  E", "Down, up"),
    ("Drag", "Look around, orbit or pan"),
    ("Wheel", "Move in and out"),
    ("1 to 9, 0", "Cameras, reset"),
    ("Space", "Pause"),
    ("N", "Step one tick"),
    ("+  -", "Faster, slower"),
    ("J  Arrows", "In a replay: turn round, skip"),
    ("R  C", "Rays, colours by state"),
    ("T  U", "Traffic density, road quality"),
    ("K  G", "Street names, plots"),
    ("L", "Day, dusk, night"),
    ("O", "Drop an obstacle"),
    ("F", "Close or open a road"),
    ("B  X", "Breakdown, accident"),
    ("P", "Start or stop the rain"),
    ("Delete", "Remove what is selected"),
    ("M", "Mute"),
    ("F5", "Reload your --machines"),
    ("F4", "The editor"),
    ("F2", "Hide the menus"),
    ("H", "This help"),
    ("Esc", "Quit"),
)
