from setuptools import setup

setup(
    name="srl_nav_nodes",
    version="0.1.0",
    description="Lifecycle nodes that wrap the srl_nav library",
    license="Apache-2.0",
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/srl_nav_nodes"]),
        ("share/srl_nav_nodes", ["package.xml"]),
    ],
    packages=["srl_nav_nodes"],
    entry_points={
        "console_scripts": [
            f"{node} = srl_nav_nodes.{node}:main"
            for node in (
                "preprocessor",
                "encoder",
                "policy",
                "supervisor",
                "learner",
                "guard",
                "manager",
                "simulator",
            )
        ]
    },
    extras_require={"test": ["pytest"]},
)
