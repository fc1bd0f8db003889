"""For colcon. pip reads the workspace's pyproject.toml."""

from setuptools import find_packages, setup

setup(
    name="srl_nav",
    version="0.1.0",
    description="The learning library and the srl-nav command",
    license="Apache-2.0",
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/srl_nav"]),
        ("share/srl_nav", ["package.xml"]),
    ],
    packages=find_packages(include=["srl_nav*"]),
    package_data={"srl_nav": ["py.typed", "data/*/*.*", "data/*/*/*.*", "*/*/*.jinja", "sim/gazebo/*.cc"]},
    entry_points={"console_scripts": ["srl-nav = srl_nav.cli.app:main"]},
    extras_require={"test": ["pytest"]},
)
