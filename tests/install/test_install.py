"""An installed copy, used from outside the checkout as the documents say."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SOLFFT_BUILD_DIR"])
CMAKE = Path(os.environ["CMAKE"])
CUDA = Path(os.environ.get("CUDA_PATH", "/usr/local/cuda"))
TONE = "The tone is in bin 50, with amplitude 3.000\n"
needs_mpi = pytest.mark.skipif(not (BUILD / "bin/fft-bench-mpi").exists(), reason="there is no MPI")


def run(*command, **settings):
    done = subprocess.run(
        command, env=os.environ | settings, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def examples(document, language):
    text = (ROOT / document).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run(CMAKE, "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def lib(prefix):
    return next(prefix.glob("lib*/**/libsolfft.so.0")).parent


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    shutil.copy(ROOT / "clients/samples/find_tone.c", tmp_path)
    monkeypatch.chdir(tmp_path)


def build_with_pkg_config(lib, source, *options):
    flags = run("pkg-config", "--cflags", "--libs", "solfft", PKG_CONFIG_PATH=lib / "pkgconfig")
    run("cc", source, *flags.split(), *options, "-lm", f"-Wl,-rpath,{lib}", "-o", "program")


def test_cmake_package(prefix):
    shutil.copy(ROOT / "tests/install/consumer/CMakeLists.txt", ".")
    run(CMAKE, "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run(CMAKE, "--build", "build")
    assert run("build/find-tone") == TONE
    assert str(prefix) in run("ldd", "build/find-tone")


def test_pkg_config(lib):
    build_with_pkg_config(lib, "find_tone.c")
    assert run("./program") == TONE


@needs_mpi
def test_the_mpi_component(prefix, lib):
    shutil.copy(ROOT / "tests/install/consumer/CMakeLists.txt", ".")
    sample = Path(shutil.copy(ROOT / "clients/samples/distributed_poisson.c", "."))
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DSOLFFT_COMPONENTS=mpi"]
    run(CMAKE, "-B", "build", "-G", "Ninja", *options)
    run(CMAKE, "--build", "build")
    flags = run("pkg-config", "--cflags", "--libs", "solfft_mpi", PKG_CONFIG_PATH=lib / "pkgconfig")
    run("mpicc", sample, *flags.split(), "-lm", f"-Wl,-rpath,{lib}", "-o", "program")
    for program in ("build/distributed-poisson", "./program"):
        assert_prints_what_it_says(sample.read_text(), run("mpiexec", "-n", "2", program))
    assert "--boxes" in run("mpiexec", "-n", "1", prefix / "bin/fft-bench-mpi", "--help")


def test_the_other_components_need_no_mpi():
    for component in ("runtime", "development", "tools"):
        run(CMAKE, "--install", BUILD, "--component", component, "--prefix", "plain")
    assert "libmpi" not in run("ldd", *Path("plain").glob("**/*.so"), *Path("plain/bin").iterdir())
    shutil.copy(ROOT / "tests/install/consumer/CMakeLists.txt", ".")
    configure = [CMAKE, "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={Path.cwd()}/plain"]
    run(*configure, "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON")
    with pytest.raises(AssertionError, match="component mpi is not installed"):
        run(*configure, "-DSOLFFT_COMPONENTS=mpi")


def test_tools_and_maps(prefix):
    assert "--length" in run(prefix / "bin/fft-bench", "--help")
    assert "validate" in run(prefix / "bin/solmap-tool", "--help")
    for shipped in (ROOT / "solution_maps").glob("gfx90a.*"):
        assert (prefix / "share/solfft/maps" / shipped.name).read_bytes() == shipped.read_bytes()
    run(prefix / "bin/solmap-tool", "validate", prefix / "share/solfft/maps/gfx90a.dat")


def test_cpack_holds_what_is_installed(prefix):
    run(CMAKE.with_name("cpack"), "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    with tarfile.open(next(Path().glob("solfft-*.tar.gz"))) as archive:
        packed = {name.split("/", 1)[1].rstrip("/") for name in archive.getnames()}
    assert packed == {str(path.relative_to(prefix)) for path in prefix.rglob("*")}


def test_missing_libraries_are_named_together():
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "nlohmann_json")]
    with pytest.raises(AssertionError, match="apt-get install libfmt-dev nlohmann-json3-dev"):
        run(CMAKE, "-S", ROOT, "-B", "build", "-G", "Ninja", *hidden)


def assert_prints_what_it_says(example, output):
    """An example states its output in comments, as in `prints: 1 2 3`."""
    promised = re.findall(r"prints: (.*?)(?: \*/)?$", example, re.MULTILINE)
    assert promised
    assert output.splitlines() == promised


def test_the_readmes_c(lib):
    (example,) = examples("README.md", "c")
    Path("example.c").write_text(example)
    build_with_pkg_config(lib, "example.c", "-std=c99", "-Wall", "-Werror")
    assert_prints_what_it_says(example, run("./program"))


@pytest.mark.parametrize("document", ["README.md", "docs/python.md"])
def test_python_examples(document):
    run(CMAKE, "--install", BUILD, "--component", "python", "--prefix", "site")
    example = "".join(examples(document, "python"))
    assert_prints_what_it_says(example, run(sys.executable, "-c", example, PYTHONPATH="site"))


@pytest.mark.skipif(not (CUDA / "lib64/libcufft.so").exists(), reason="cuFFT is not installed")
def test_the_readmes_drop_in(lib):
    (example,) = [text for text in examples("README.md", "sh") if "LD_PRELOAD" in text]
    cufft = [f"-I{CUDA}/include", f"-L{CUDA}/lib64", "-lcufft", f"-Wl,-rpath,{CUDA}/lib64"]
    build_with_pkg_config(lib, ROOT / "tests/drop_in/cufft_program.c", *cufft)
    Path("program").rename("your-cufft-program")
    command = example.replace("/usr/local/lib", str(lib))
    device = os.environ.get("SOLFFT_DEVICE", "auto")
    assert "cufftExecR2C served" in run("sh", "-ec", command, SOLFFT_DEVICE=device)
