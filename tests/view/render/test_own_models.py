"""A user's glTF files, written here as other programs write them."""

import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

from sim3d.view import Options, ViewError
from sim3d.view.render.mesh import COLOUR, POSITION
from sim3d.view.render.own_models import load_own_model
from tests.view.pixels import ABOVE, changed, drawing
from tests.view.staging import agent

# A pyramid in centimetres, far from the origin, with its peak over its nose (+z).
CORNERS = np.array([(0, 0, 0), (100, 0, 0), (100, 0, 300), (0, 0, 300), (50, 90, 300)]) + 500
FACES = np.array([(0, 4, 1), (1, 4, 2), (2, 4, 3), (3, 4, 0)])


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def write_gltf(path, material=None, corners=CORNERS, texture=None, node=None, mode=4, order=FACES):
    """With no normals, no indices and no vertex colours."""
    points = corners[np.ravel(order)].astype("<f4")
    data = points.tobytes() + np.full((12, 2), (0.25, 0.25), "<f4").tobytes()
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": mode}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, **(node or {})}],
        "meshes": [{"primitives": [primitive]}],
        "buffers": [{"uri": data_uri(data), "byteLength": len(data)}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 144},
            {"buffer": 0, "byteOffset": 144, "byteLength": 96},
        ],
        "accessors": [
            {"bufferView": view, "componentType": 5126, "count": 12, "type": kind}
            for view, kind in enumerate(("VEC3", "VEC2"))
        ],
    }
    if texture:
        file = io.BytesIO()
        texture.save(file, "PNG")
        document["images"] = [
            {"uri": data_uri(file.getvalue()).replace("application/octet-stream", "image/png")}
        ]
        document["textures"] = [{"source": 0}]
        material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    if material:
        document["materials"], primitive["material"] = [material], 0
    path.write_text(json.dumps(document))
    return path


def test_a_vehicle_is_fitted_to_its_footprint_nose_first(tmp_path):
    points = load_own_model("truck", write_gltf(tmp_path / "my.gltf")).vertices[:, POSITION]

    assert points.min(axis=0) == pytest.approx((-4, -1.2, 0), abs=0.03)
    assert points[points[:, 2].argmax()] == pytest.approx((4, 0, 2.4), abs=0.03)


def test_a_nodes_own_turn_counts_and_anything_else_keeps_its_shape(tmp_path):
    path = write_gltf(tmp_path / "my.gltf", node={"rotation": [0, 1, 0, 0]})

    points = load_own_model("person", path).vertices[:, POSITION]

    assert np.ptp(points, axis=0) == pytest.approx(np.array([300, 100, 90]) * 1.735 / 90, rel=0.01)
    assert points[points[:, 2].argmax(), 0] < 0


@pytest.mark.parametrize(
    ("mode", "order"),
    [(5, [0, 4, 1, 2, 2, 2, 2, 2, 2, 4, 3, 0]), (6, [4, 0, 3, 2, 1, 0, 0, 0, 0, 0, 0, 0])],
    ids=["strip", "fan"],
)
def test_strips_and_fans_give_the_same_faces_as_plain_triangles(tmp_path, mode, order):
    def faces(path):
        corners = load_own_model("truck", path).vertices[:, POSITION].reshape(-1, 3, 3)
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        rows = np.c_[corners.mean(axis=1), normals][normals.any(axis=1)]
        return sorted(rows.round(2).tolist())

    plain = faces(write_gltf(tmp_path / "plain.gltf"))
    assert faces(write_gltf(tmp_path / "my.gltf", mode=mode, order=order)) == plain


def test_a_texture_gives_each_triangle_its_colour(tmp_path):
    palette = Image.new("RGB", (2, 2), "blue")
    palette.putpixel((0, 0), (255, 128, 0))

    mesh = load_own_model("tree", write_gltf(tmp_path / "my.gltf", texture=palette))

    assert mesh.vertices[:, COLOUR].mean(axis=0) == pytest.approx((1, 0.5, 0), abs=0.01)


def test_it_is_drawn_in_place_of_ours_in_its_own_colour(opengl, layout, tmp_path):
    magenta = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 1, 1]}}
    models = {"car": write_gltf(tmp_path / "my car.gltf", magenta)}

    with drawing(layout, ABOVE, models=models, quality="low") as draw:
        picture = draw(agent())
        red, green, blue = np.median(picture[changed(picture, draw(), by=80)], axis=0)

    assert min(red, blue) > 150 > 20 > green


@pytest.mark.parametrize(
    ("contents", "cause"),
    [(b"", "cannot be read"), (b"glTF\2\0\0\0\xff\xff", "cannot be read"), (b'{"asset": {}}', "")],
)
def test_a_damaged_file_is_refused_quietly_by_name(tmp_path, contents, cause, capfd):
    (tmp_path / "my.glb").write_bytes(contents)

    with pytest.raises(ViewError, match=rf"my\.glb: {cause}"):
        load_own_model("car", tmp_path / "my.glb")

    assert capfd.readouterr() == ("", "")


def test_a_flat_model_is_refused(tmp_path):
    with pytest.raises(ViewError, match="length, width and height"):
        load_own_model("car", write_gltf(tmp_path / "my.gltf", corners=CORNERS * (1, 0, 1)))


def test_a_misspelt_name_gets_a_suggestion(tmp_path):
    with pytest.raises(ViewError, match="did you mean 'truck'"):
        Options(models={"truk": write_gltf(tmp_path / "my.gltf")})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--model car", "NAME=FILE"),
        ("--model car=nowhere.glb", "nowhere.glb: there is no such file"),
        ("--model car=~no_such_user/a.glb", "there is no such file"),
        ("--model car=my.obj", "must end in .glb or .gltf"),
        ("--light nite", "did you mean 'night'"),
        ("--overlay densty", "did you mean 'density'"),
        ("--quality best", "there is no quality 'best'"),
        ("--size 1920", "such as 1920x1080"),
        ("--size 9000x9000", "16 to 4096"),
    ],
)
def test_a_bad_option_of_the_command_is_refused_with_its_cause(
    command_here, tmp_path, arguments, message
):
    done = command_here("view", "--screenshot", "city.png", *arguments.split())

    assert done.returncode == 2 and message in done.stderr
    assert not list(tmp_path.iterdir())
