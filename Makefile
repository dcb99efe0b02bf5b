PYTHON ?= python3
BIN := .venv/bin
FOLDERS := api conf corpus udfs jobs training
INPUT ?= examples/reviews.csv
ARGS ?= $(if $(filter examples/reviews.csv,$(INPUT)),--rating stars --holdout 0.2)
OUT ?= out/demo
DATA ?= data

export SPARK_LOCAL_IP ?= 127.0.0.1

.PHONY: setup demo test test-all lint bench evidence reproduce lock

# A strict editable install links each file, so it is redone when the list of files changes.
setup: .venv/.installed
	@find $(FOLDERS) -type f -not -path '*/__pycache__/*' | sort > .venv/.files.new
	@{ test -d build/__editable__.noisegram* && cmp -s .venv/.files.new .venv/.files; } || \
		$(BIN)/pip install -q --no-deps -e . --config-settings editable_mode=strict
	@mv .venv/.files.new .venv/.files

.venv/.installed: pyproject.toml setup.py constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"noisegram needs Python 3.11 or later. Name one with: make setup PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[all,dev]' --config-settings editable_mode=strict
	@touch $@

demo: setup
	$(BIN)/noisegram augment "$(INPUT)" -o "$(OUT)" --overwrite $(ARGS)

test: setup
	$(BIN)/pytest -q -m 'not slow'

# The slow tests fetch jars from Maven Central, and start other Sparks and Keras back ends.
test-all: test build/spark35
	$(BIN)/pytest -q -rs -m slow

# Some Maven mirrors have Spark NLP for Spark 3 only, so its tests also run there.
build/spark35: | setup
	$(BIN)/pip install -q --no-deps --target $@.new pyspark==3.5.7 py4j==0.10.9.7 spark-nlp==5.5.3
	mv $@.new $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p noisegram
	$(BIN)/lint-imports

# The peers go in a folder of their own, so that they can't change the pinned environment.
build/peers: benchmarks/requirements.txt | setup
	$(BIN)/pip install -q --upgrade --target $@ -c constraints.txt -r $<
	@touch $@

evidence: setup build/peers
	PYTHONPATH=build/peers $(BIN)/python benchmarks/evidence.py $(DATA) $(PARTS)

reproduce: setup
	$(BIN)/python benchmarks/thesis.py $(DATA)
	$(BIN)/python benchmarks/paper.py $(DATA) out/reproduce $(EPOCHS)

bench: setup build/peers
	PYTHONPATH=build/peers $(BIN)/python benchmarks/noise_speed.py $(DATA)
	PYTHONPATH=build/peers $(BIN)/python benchmarks/realism.py $(DATA)
	$(BIN)/python benchmarks/job_speed.py $(DATA)
	$(BIN)/python benchmarks/loader_speed.py $(DATA)

# Pins the development environment again, from an empty one.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install -q '.[all,dev]' 'pyspark==4.1.2' 'pandas<3'
	build/lock/bin/pip freeze --exclude noisegram > constraints.txt
