"""WGSL jobs with known results, for every route to run.

@pytest.mark.parametrize("scene", scenes.select(without={"subgroups"}), ids=str)
def test_scene(scene, route, dawn):
    scene.check(route, dawn)
"""

from . import declared_layouts, drawing, programs, reports, subgroups, textures

ALL = [
    scene
    for module in (programs, reports, textures, drawing, subgroups, declared_layouts)
    for scene in module.scenes()
]

NAMED = {scene.name: scene for scene in ALL}

# vkd3d gets these wrong from DXC's output too, which test_dxil_runs.py shows.
WRONG_ON_VKD3D = ("atomics in workgroup", "interpolate(linear, centroid)")


def select(without=()):
    """The scenes whose WGSL holds none of these words, such as "subgroups" or "texture_1d"."""
    return [scene for scene in ALL if not any(word in scene.wgsl for word in without)]
