"""Maps the top-level folders into the one `noisegram` package; the rest is in pyproject.toml."""

from setuptools import find_packages, setup

FOLDERS = ["conf", "corpus", "udfs", "jobs", "training"]
nested = find_packages(include=[*FOLDERS, *(f"{folder}.*" for folder in FOLDERS)])

setup(
    packages=["noisegram", *(f"noisegram.{name}" for name in nested)],
    package_dir={"noisegram": "api", **{f"noisegram.{folder}": folder for folder in FOLDERS}},
    package_data={
        "noisegram": ["py.typed"],
        "noisegram.training.evidence": ["*.html"],
        "noisegram.conf": ["recipes/*.yaml", "tables/*"],
    },
)
