SHELL := bash
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint requirements/constraints.txt
COLCON := python -m colcon
TOOLS := .venv/.tools-$(or $(ROS_DISTRO),wheels)
DEMO := runs/demo-$(shell date +%Y%m%d-%H%M%S)

.PHONY: demo setup lint test

demo: .venv/.library
	$(BIN)/srl-nav train --world obstacle --steps 2000 --out $(DEMO)
	$(BIN)/srl-nav eval $(DEMO) --picture $(DEMO)/paths.png --animation $(DEMO)/tour.gif
	@echo "Open $(DEMO)/paths.png and $(DEMO)/tour.gif"

setup: $(TOOLS)
	source tools/activate.bash && $(COLCON) build --base-paths src

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: setup lint
	source tools/activate.bash && $(COLCON) test --base-paths src --executor sequential \
		--event-handlers console_direct+ --return-code-on-test-failure

.venv/.library: pyproject.toml requirements/constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(PIP) --upgrade pip
	$(PIP) --editable .
	touch $@

$(TOOLS): .venv/.library requirements/ros-wheels.txt
	$(PIP) --editable '.[dev]'
ifdef ROS_DISTRO
	@test ! -e .venv/.tools-wheels || { echo "Remove .venv, build and install: they hold the ROS wheels"; false; }
	@# ROS keeps some of its Python packages in the system's folders.
	sed -i 's/^include-system-site-packages.*/include-system-site-packages = true/' .venv/pyvenv.cfg
	$(PIP) colcon-common-extensions
else
	$(PIP) --requirement requirements/ros-wheels.txt
	@# The wheels name include folders of the machine that built them, which CMake refuses.
	sed -i 's|"/opt/python/[^"]*"|""|' .venv/share/*/cmake/*generator_pyExport.cmake
endif
	touch $@
