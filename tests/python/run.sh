#!/usr/bin/env bash
# Tests the Python package as users get it: a wheel that pip builds from a git URL, installed outside
# the checkout. It takes a Python that has requirements.txt, and then options for pytest.
set -euo pipefail
tools=$(realpath --no-symlinks "${1:?expected a Python with requirements.txt}")
source=$(realpath "$(dirname "$0")/../..")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export OCELLUS_CACHE_DIR=$PWD/cache PYTHONDONTWRITEBYTECODE=1
unset PYTHONPATH

mkdir repository
cp -r "$source"/{CMakeLists.txt,README.md,pyproject.toml,autotune,cl,docs,include,src} repository
git -C repository init --quiet
git -C repository add .
git -C repository -c user.name=test -c user.email= commit --quiet --message Sources
# Optimizing would take most of this test's time.
"$tools" -m pip wheel --quiet --no-deps --config-settings cmake.build-type=None \
    "git+file://$PWD/repository"
rm -rf repository
"$tools" -m venv user
user/bin/pip install --quiet --no-compile ocellus-*.whl
echo "Built and installed" ocellus-*.whl "in $SECONDS s"

# With NumPy alone, and as if the system had neither Jansson nor a loader.
mkdir broken
touch broken/libOpenCL.so.1
package=$(echo "$PWD"/user/lib/*/site-packages/ocellus)
for file in _native.abi3.so ocellus-autotune; do
    ldd "$package/$file" | grep -q "libjansson.so.4 => $package/"
done
cat >first.py <<'END'
import numpy as np, ocellus
x = ocellus.asarray(np.ones((6, 3072), "float32"))
y = ocellus.layer_norm(x[:, ::2]).numpy()
assert y.shape == (6, 1536) and not y.any()
END
LD_LIBRARY_PATH=broken OCELLUS_RECORD=workload user/bin/python first.py
LD_LIBRARY_PATH=broken user/bin/ocellus-autotune tune --workload workload
OCELLUS_LOG=info user/bin/python first.py 2>log
grep 'takes its tuned choice' log
echo "Ran and tuned by $SECONDS s"

"$tools" -c 'import sys; print(*filter(None, sys.path), sep="\n")' >"$package/../tools.pth"
# Most of the time is PoCL compiling, which takes one core for each process.
test=(user/bin/python -m pytest --quiet "${@:2}")
"${test[@]}" "$source/tests/python/test_training.py" >training.log 2>&1 &
training=$!
failed=0
"${test[@]}" "$source/tests/python" --ignore "$source/tests/python/test_training.py" || failed=1
# These are checked against the stubs that the wheel has.
user/bin/python -m mypy --strict "$source"/{docs/examples/training,tests/python/typed.py} || failed=1
cp -r "$package" "$source/src/bindings/python/generate.py" .
user/bin/python -m mypy --strict ocellus generate.py || failed=1
wait $training || failed=1
cat training.log
echo "Ended after $SECONDS s"
exit $failed
