SHELL := bash
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint requirements/constraints.txt
COLCON := source tools/activate.bash && colcon
TEST := test --base-paths src --executor sequential --return-code-on-test-failure
ROS := .venv/.ros-$(or $(ROS_DISTRO),wheels)
CONDA ?= $(firstword $(shell type -P micromamba mamba conda))
DEMO := runs/demo-$(shell date +%Y%m%d-%H%M%S)

KERNELS := $(shell grep -rl --include='*.py' 'import njit' src/srl_nav/srl_nav)
PRECOMPILE := python -m srl_nav.recipes.precompile
BOTH_HALVES := { $(PRECOMPILE) driving & $(PRECOMPILE) training && wait $$!; }
# Numba notices a change only in a kernel's own file, and not in the kernels that it calls.
FORGET = find $(1) -name '*.nb[ic]' -delete

.PHONY: demo setup robot gazebo lint test

demo: .venv/.compiled
	$(BIN)/srl-nav train --world home --out $(DEMO) --set training.check_episodes=0
	$(BIN)/srl-nav eval $(DEMO) --episodes 30 --picture $(DEMO)/paths.png --animation $(DEMO)/tour.gif
	@echo "Open $(DEMO)/paths.png and $(DEMO)/tour.gif"

setup: .venv/.dev $(ROS)
	$(COLCON) build --base-paths src
	@$(MAKE) --no-print-directory install/.compiled

# For the robot's Raspberry Pi: no TensorFlow and no GTSAM.
robot: $(ROS)
	$(PIP) --requirement requirements/robot.txt
	$(PIP) --no-deps --editable .
	$(COLCON) build --base-paths src --executor sequential
	$(call FORGET,install) && source tools/activate.bash && $(PRECOMPILE) driving

gazebo: .venv/.library .venv/gazebo
	$(BIN)/python -m srl_nav.sim.gazebo.install

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The nodes' tests mostly wait in real time, so they run side by side. The library's give way to them.
test: setup lint
	(renice -n 10 $$BASHPID >/dev/null; $(COLCON) --log-base log/library $(TEST) \
		--packages-select srl_nav --event-handlers console_cohesion+ --pytest-args -n2 --dist=loadfile) & library=$$!; \
	$(COLCON) $(TEST) --packages-skip srl_nav --event-handlers console_direct+ \
		--pytest-args -n4 --dist=loadfile; nodes=$$?; \
	wait $$library && test $$nodes = 0

.venv/.created:
	$(PYTHON) -m venv .venv
	$(PIP) --upgrade pip
	touch $@

.venv/.library: pyproject.toml requirements/constraints.txt | .venv/.created
	$(PIP) --editable .
	touch $@

.venv/.dev: .venv/.library
	$(PIP) --editable '.[dev]' --editable rigs
	touch $@

.venv/.compiled: $(KERNELS) .venv/.library
	$(call FORGET,src) && source $(BIN)/activate && $(BOTH_HALVES)
	touch $@

install/.compiled: $(KERNELS)
	$(call FORGET,install) && source tools/activate.bash && $(BOTH_HALVES)
	touch $@

.venv/gazebo: | .venv/.created
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda, or Fortress itself: see docs/gazebo.md"; false; }
	$(CONDA) create --yes --quiet --prefix $(abspath $@) --override-channels --channel conda-forge libignition-gazebo6=6.16

$(ROS): requirements/ros-wheels.txt tools/build_tf2_msgs.bash | .venv/.created
ifdef ROS_DISTRO
	@test ! -e .venv/.ros-wheels || { echo "Remove .venv, build and install: they hold the ROS wheels"; false; }
	@# ROS keeps some of its Python packages in the system's folders.
	sed -i 's/^include-system-site-packages.*/include-system-site-packages = true/' .venv/pyvenv.cfg
	$(PIP) colcon-common-extensions
else
	@! grep -q '^include-system-site-packages = true' .venv/pyvenv.cfg \
		|| { echo "Source ROS first: .venv was set up for an installed ROS, which the wheels would shadow"; false; }
	$(PIP) --requirement requirements/ros-wheels.txt
	@# The wheels name include folders of the machine that built them, which CMake refuses.
	sed -i 's|"/opt/python/[^"]*"|""|' .venv/share/*/cmake/*generator_pyExport.cmake
	source tools/activate.bash && bash tools/build_tf2_msgs.bash
endif
	touch $@
