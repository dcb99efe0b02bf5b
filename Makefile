PYTHON ?= python3
BIN := .venv/bin
FOLDERS := api conf corpus udfs jobs training
INPUT ?= examples/reviews.csv
ARGS ?= $(if $(filter examples/reviews.csv,$(INPUT)),--rating stars --holdout 0.2)
OUT ?= out/demo
DATA ?= data
PACKED_PIP := $(BIN)/pip --python build/environment/bin/python install -q

export SPARK_LOCAL_IP ?= 127.0.0.1

.PHONY: setup demo dist test test-all test-ends test-oldest test-newest fuzz faults lint bench scale evidence reproduce lock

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

# The preview compiles the default recipe's kernels, for executors with this machine's processor.
dist: setup build/environment
	rm -rf dist
	$(BIN)/python -m build --outdir dist . > build/dist.log 2>&1 || { cat build/dist.log; false; }
	$(PACKED_PIP) --no-deps --force-reinstall dist/*.whl
	build/environment/bin/python -m noisegram preview examples/reviews.csv --rating stars > /dev/null
	tar --format=posix -cf - -C build/environment . | gzip -1 > dist/environment.tar.gz
	cp jobs/augment.py jobs/keywords.py jobs/refresh.py conf/cluster.properties dist

# Without pyspark: the executors take the cluster's own.
build/environment: pyproject.toml constraints.txt | setup
	$(PYTHON) -m venv --clear --without-pip $@
	$(BIN)/python -c 'import tomllib; project = tomllib.load(open("$<", "rb"))["project"]; \
		print(*project["dependencies"], sep="\n")' | grep -v ^pyspark > $@.txt
	$(PACKED_PIP) -c constraints.txt -r $@.txt || { rm -rf $@; false; }

test: setup
	$(BIN)/pytest -q -m 'not slow'

# The slow tests fetch jars from Maven Central, and start other Sparks and Keras back ends.
test-all: test build/spark35 dist
	$(BIN)/pytest -q -rs -m slow

# The core tests at each end of the supported range.
END_oldest := pyspark==4.0.1 'pandas==2.2.*' 'pyarrow==21.*'
END_newest := pyspark 'pandas>=3' pyarrow
CORE := tests/api/test_noise.py tests/api/test_tables.py tests/promises \
	$(addprefix tests/jobs/test_,augment.py fit.py read.py refresh.py)

test-ends: test-oldest test-newest

test-oldest test-newest: test-%: setup
	$(PYTHON) -m venv --clear build/$*
	build/$*/bin/pip install -q '.[delta,fasttext,dev]' $(END_$*)
	build/$*/bin/pip list 2>/dev/null | grep -E '^(pyspark|pandas|pyarrow|numba) '
	build/$*/bin/pytest -q $(CORE)

fuzz: setup
	FUZZ_SECONDS=600 $(BIN)/pytest -qs tests/fuzz

faults: setup
	KILL_MOMENTS=20 $(BIN)/pytest -q tests/jobs/test_kills.py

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
	PYTHONPATH=build/peers $(BIN)/python benchmarks/noise_speed.py $(DATA) docs/speed.svg
	PYTHONPATH=build/peers $(BIN)/python benchmarks/realism.py $(DATA)
	$(BIN)/python benchmarks/step_speed.py $(DATA)
	$(BIN)/python benchmarks/file_speed.py $(DATA)
	$(BIN)/python benchmarks/start_speed.py
	PYTHONPATH=$(CURDIR)/build/peers $(BIN)/python benchmarks/job_speed.py $(DATA)
	$(BIN)/python benchmarks/loader_speed.py $(DATA)

scale: setup
	$(BIN)/python benchmarks/scale.py $(DATA) $(PARTS)

# Pins the development environment again, from an empty one.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install -q '.[all,dev]' 'pyspark==4.1.2' 'pandas<3'
	build/lock/bin/pip freeze --exclude noisegram > constraints.txt
