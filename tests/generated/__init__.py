"""Inputs made by a program: random shaders, and shaders that grow along one axis."""
