"""A second way to run DXIL compute shaders, for what vkd3d refuses: 16-bit types, packed
operations and shader model 6.6's handles.

It executes Microsoft's disassembly of the container, so Umber's bitcode is still read by DXC
alone. It is stricter than a driver: what LLVM leaves undefined gives garbage, and an access
outside a variable or a misaligned one is an error. It binds buffers only.
"""

from .machine import Interpreter

__all__ = ["Interpreter"]
