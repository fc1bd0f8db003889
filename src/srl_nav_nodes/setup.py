from setuptools import find_packages, setup

NODES = {
    "preprocessor": "robot.preprocessor",
    "guard": "robot.guard",
    "encoder": "driving.encoder",
    "policy": "driving.policy",
    "supervisor": "supervisor.node",
    "learner": "learning.learner",
    "manager": "bringup.manager",
    "simulator": "simulation.simulator",
}

setup(
    name="srl_nav_nodes",
    version="0.1.0",
    description="Lifecycle nodes that wrap the srl_nav library",
    license="Apache-2.0",
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/srl_nav_nodes"]),
        ("share/srl_nav_nodes", ["package.xml"]),
    ],
    packages=find_packages(include=["srl_nav_nodes*"]),
    entry_points={
        "console_scripts": [f"{node} = srl_nav_nodes.{module}:main" for node, module in NODES.items()]
    },
    extras_require={"test": ["pytest"]},
)
