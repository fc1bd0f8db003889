from setuptools import setup

setup(
    name="srl_nav_bringup",
    version="0.1.0",
    description="Launch files and the RViz view of the srl_nav graph",
    license="Apache-2.0",
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/srl_nav_bringup"]),
        ("share/srl_nav_bringup", ["package.xml"]),
        ("share/srl_nav_bringup/launch", [f"launch/{name}.launch.py" for name in ("sim", "robot", "remote")]),
        ("share/srl_nav_bringup/config", ["config/bridge.yaml"]),
        ("share/srl_nav_bringup/rviz", ["rviz/srl_nav.rviz"]),
    ],
    packages=["srl_nav_bringup"],
    extras_require={"test": ["pytest"]},
)
