"""WGSL jobs with known results, for every route to run.

@pytest.mark.parametrize("scene", scenes.select(without={"subgroups"}), ids=str)
def test_scene(scene, route, dawn):
    scene.check(route, dawn)
"""

from . import drawing, programs, reports, subgroups, textures

ALL = [
    scene
    for module in (programs, reports, textures, drawing, subgroups)
    for scene in module.scenes()
]


def select(without=()):
    """The scenes whose WGSL holds none of these words, such as "subgroups" or "texture_1d"."""
    return [scene for scene in ALL if not any(word in scene.wgsl for word in without)]
