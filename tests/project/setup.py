from setuptools import Extension, setup

setup(
    name="app",
    libraries=[("sum", {"sources": ["sum.c"]})],
    ext_modules=[Extension("app", ["extension.c", "scale.c"], depends=["scale.h"])],
)
