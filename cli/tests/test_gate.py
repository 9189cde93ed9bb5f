"""Baselines, waivers, and the files that other programs read."""

import csv
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from conftest import FAULTY, MATRICES, ROOT, UNRULY, paste, run_in

SAVED = Path(__file__).parent / "saved"
SCHEMA = json.loads((ROOT / "docs/results.schema.json").read_text())
ID = "lab/functions/exp:fp16:fp32/exp"
PLUGIN = """
    #include <math.h>
    #include <stdlib.h>
    #include <everybit/plugin.h>
    static int setting(const char *name) { return getenv(name) ? atoi(getenv(name)) : 0; }
    static int run(void *context, const everybit_call *call) {
      const uint16_t *in = call->tensors[0].data;
      union { float value; uint32_t bits; } *out = call->tensors[1].data;
      const int off = context ? 0 : setting("OFF"), lost = setting("LOST");
      const int at = setting("AT") ? setting("AT") : 0x3c00;
      for (size_t i = 0; i < call->tensors[0].shape[0]; ++i) {
        const int field = in[i] >> 10 & 31, fraction = in[i] & 1023;
        double x = field ? ldexp(1024 + fraction, field - 25) : ldexp(fraction, -24);
        if (field == 31) x = fraction ? NAN : INFINITY;
        out[i].value = exp(in[i] >> 15 ? -x : x);
        if (in[i] == at) out[i].bits += off;
        if (in[i] == 0x4000 && lost) out[i].value = NAN;
      }
      return 0;
    }
    void everybit_register(const everybit_registry *registry) {
      everybit_kernel kernel = {sizeof kernel, "exp", "exp:fp16:fp32", "max-ulp=2", "", run};
      registry->add_kernel(registry->host, &kernel);
      kernel.name = "other";
      kernel.context = &kernel;
      if (setting("SKIP")) kernel.skip_reason = "no board";
      if (!setting("GONE")) registry->add_kernel(registry->host, &kernel);
    }
"""


@pytest.fixture
def night(everybit, compile_library):
    """Runs into the folder that holds last night's results."""
    library = compile_library(PLUGIN, "lab.so", f"-I{ROOT}/include", "-lm")

    def run(*options, suite="functions", **settings):
        fixed = ["--plugin", library, "--suite", suite, "--baseline", "everybit-report"]
        env = {name.upper(): str(value) for name, value in settings.items()}
        return everybit("run", *fixed, *options, env=env, keep=True)

    return run


def changes(run):
    checks = run.checks + run.results["gate"]["vanished"]
    return {c["id"].split("/")[-1]: c["baseline"]["change"] for c in checks if "baseline" in c}


def junit_cases(folder):
    return {
        case.get("name"): case for case in ElementTree.parse(folder / "junit.xml").iter("testcase")
    }


def test_a_week_of_nights(night, tmp_path):
    report = tmp_path / "everybit-report"
    assert "--no-baseline" in night().err
    assert night("--no-baseline").status == 0
    first = (report / "results.json").read_bytes()

    run = night(off=1)
    assert (run.status, changes(run)) == (1, {"exp": "regressed", "other": "unchanged"})
    assert run.checks[0]["verdict"] == "conforms" and "worst error went from 0.4" in run.out
    assert (report / "baseline.json").read_bytes() == first
    message = junit_cases(report)[ID].find("failure").get("message")
    assert "regressed" in message and "--input 0x3c00" in message

    run = night(off=1)
    assert run.status == 1 and "an earlier run found too" in run.out

    shutil.copy(report / "proposed-waivers.toml", tmp_path / "waivers.toml")
    waived = ["--waivers", "waivers.toml"]
    run = night(*waived, off=1)
    assert run.status == 0 and run.checks[0]["gate"] == "known" and "stale" not in run.out

    run = night(*waived, off=-1)
    assert run.status == 1 and "goes beyond the waiver" in run.out and "is above its" in run.out

    run = night(*waived)
    assert (run.status, changes(run)["exp"]) == (0, "improved")
    assert "stale     waiver at waivers.toml, line 3" in run.out
    assert "[[waiver]]" not in (report / "proposed-waivers.toml").read_text()

    for _ in range(2):
        run = night(gone=1)
        assert (run.status, changes(run)) == (1, {"exp": "unchanged", "other": "missing"})
        assert junit_cases(report)[ID[:-3] + "other"].find("failure") is not None
    jsonschema.validate(run.results, SCHEMA)
    shutil.copy(report / "proposed-waivers.toml", tmp_path / "waivers.toml")
    assert night(*waived, gone=1).status == 0
    assert night(gone=1).status == 0  # The waiver retired it.


def test_a_baseline_never_excuses_a_failure(night):
    assert night("--no-baseline", off=9).status == 1
    run = night(off=9)
    assert (run.status, changes(run)["exp"]) == (1, "unchanged")
    run = night(off=5)
    assert (run.status, changes(run)["exp"]) == (1, "improved")


def test_a_measured_kernel_regresses_by_its_error_or_a_new_nan(night):
    assert night("--no-baseline", "--measure").status == 0
    assert night("--measure", off=1).status == 1
    run = night("--measure", lost=1)
    assert run.status == 1 and "wrong class went from 0 to 1" in run.out


def test_a_skip_is_missing_and_a_filter_is_not(night):
    night("--no-baseline")
    assert night(off=1).status == 1
    run = night("other")
    assert (run.status, changes(run)) == (0, {"other": "unchanged"})
    assert night(off=1).status == 1  # The filtered run kept the yardstick.
    run = night(skip=1)
    assert run.status == 1 and "it is now skipped: no board" in run.out


def test_changed_bits_fail_only_on_request(night):
    assert night("--no-baseline", "--measure", off=1, at=0x7E00).status == 0
    for _ in range(2):
        run = night("--measure", "--fail-on-change")
        assert (run.status, changes(run)["exp"]) == (1, "changed")
    assert night("--measure").status == 0
    assert changes(night("--measure"))["exp"] == "unchanged"


def test_other_inputs_are_never_a_change_of_the_kernel(night):
    night("--no-baseline", "--tier", "smoke")
    run = night("--tier", "smoke", "--seed", 2, "--fail-on-change")
    assert (run.status, changes(run)["exp"]) == (0, "other-inputs")
    assert "the seed was 1 and is 2" in run.out
    assert "the tier was smoke and is quick" in night().out
    assert changes(night("--seed", 3))["exp"] == "unchanged"  # A sweep has no seed.
    assert night("--tier", "smoke", off=1).status == 1  # And it bounds any sample.


def test_runs_on_other_inputs_wash_out_no_regression(night):
    night("--no-baseline", "--tier", "smoke")
    night("--tier", "smoke", "--seed", 2)
    assert night("--tier", "smoke", off=1).status == 1
    assert night("--tier", "smoke", "--max-ulp", 2, "--domain", "2:3", off=1).status == 0
    assert night("--tier", "smoke", off=1).status == 1
    assert night("--tier", "smoke", "--seed", 3, off=1).status == 1


def test_a_waiver_of_a_regression_holds_only_at_its_inputs(night, tmp_path):
    waiver = '[[waiver]]\ncheck="*"\nallows="regressed"\ninputs="0.5:1"\nmax_ulp=2\nreason="x"'
    (tmp_path / "w.toml").write_text(waiver)
    night("--no-baseline")
    assert night("--waivers", "w.toml", off=1).status == 0
    assert night("--waivers", "w.toml", "--fail-on-change", off=1).status == 1
    assert night("--waivers", "w.toml", off=1, at=0x4800).status == 1


def test_shards_keep_a_baseline_in_their_folder_and_leave_it_to_the_merge(night, everybit):
    night("--no-baseline")
    assert night("--shard", "1/2", off=1).status == 0
    assert night("--shard", "2/2", "--out", "two", off=1).status == 0
    merged = everybit("report", "two", "everybit-report", keep=True)
    assert (merged.status, changes(merged)["exp"]) == (1, "regressed")


def test_compare_and_report_class_two_saved_nights(night, everybit, tmp_path):
    night("--no-baseline")
    shutil.copytree(tmp_path / "everybit-report", tmp_path / "monday")
    night("--no-baseline", off=1, gone=1)
    shutil.copytree(tmp_path / "everybit-report", tmp_path / "tuesday")
    assert "1 regressed, 1 missing" in everybit("compare", "monday", "tuesday").out
    assert everybit("report", "tuesday").status == 0
    assert everybit("report", "tuesday", "--baseline", "monday").status == 1


def test_an_unrelated_baseline_does_not_pass(night, everybit):
    night("--no-baseline")
    options = ["--plugin", UNRULY, "--tier", "smoke", "--baseline", "everybit-report"]
    run = everybit("run", "prints", *options, keep=True)
    assert run.status == 3 and "nothing was compared" in run.out


@pytest.mark.parametrize(
    ("keys", "settings", "complaint"),
    [
        ("", {}, None),
        ('inputs = "0.5:1"\nexpires = 2999-01-01', {}, None),
        ('inputs = ["0.5:1", "nan"]', {"at": 0x3C01}, "does not hold the failing inputs 1.0009"),
        ("expires = 2020-02-02", {}, "expired after 2020-02-02"),
        ("max_violations = 0", {}, "the count of 1 is above its 0"),
        ("", {"lost": 1}, "does not allow wrong-class"),
        ("", {"off": 20}, "is above its 10"),
    ],
)
def test_a_waiver_is_narrow(night, tmp_path, keys, settings, complaint):
    text = '[[waiver]]\ncheck = "lab/*"\nallows = "wrong-value"\nmax_ulp = 10\nreason = "Ours"\n'
    (tmp_path / "w.toml").write_text(text + keys)
    run = night("--no-baseline", "--waivers", "w.toml", **{"off": 5, **settings})
    assert run.checks[0]["verdict"] == "fails"
    assert run.status == (1 if complaint else 0) and (complaint or "known") in run.out


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    """Failures of every kind."""
    folder = tmp_path_factory.mktemp("broken")
    plugins = ["--plugin", FAULTY, "--plugin", MATRICES, "--tier", "smoke"]
    return folder, run_in(folder, "run", "faulty/", "keeps-13-bits", "all-zero", *plugins)


def test_the_proposed_waivers_accept_every_failure(broken, everybit):
    folder, run = broken
    assert run.status == 1
    jsonschema.validate(run.results, SCHEMA)
    waivers = folder / "everybit-report/proposed-waivers.toml"
    again = everybit("report", folder / "everybit-report", "--waivers", waivers)
    assert again.status == 0 and "stale" not in again.out


def test_report_writes_again_what_the_run_wrote(broken, everybit, tmp_path):
    report = broken[0] / "everybit-report"
    assert everybit("report", report).status == 1
    for file in report.iterdir():
        if file.suffix != ".html":
            assert file.read_text() == (tmp_path / "everybit-report" / file.name).read_text()


def test_a_failure_has_its_cause_and_replay_in_every_file(broken):
    report = broken[0] / "everybit-report"
    cases = junit_cases(report)
    assert list(cases) == [check["id"] for check in broken[1].checks]
    name = "faulty/conversions/convert:fp32:bf16:rne/truncates"
    message = cases[name].find("failure").get("message")
    assert "rounds toward zero" in message
    assert paste(message.split("Replay: ")[1]).returncode == 1
    assert name in (report / "summary.md").read_text()
    with open(report / "checks.csv", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert rows[name]["gate"] == "fails" and "rounding:rtz" in rows[name]["causes"]


def test_users_text_stays_text(everybit, tmp_path):
    waiver = "check = '*'\nallows = 'wrong-value'\nmax_ulp = 9\nreason = '=1+1, \"a\" `@b` \uffff'"
    (tmp_path / "w.toml").write_text("[[waiver]]\n" + waiver)
    options = ["--plugin", UNRULY, "--plugin", FAULTY, "--waivers", "w.toml", "--tier", "smoke"]
    run = everybit("run", "script", "aborts", "ties-away", *options)
    report = tmp_path / "everybit-report"
    assert list(junit_cases(report)) == [check["id"] for check in run.checks]
    with open(report / "checks.csv", newline="") as file:
        assert '\'=1+1, "a" `@b` \uffff' in {row["waiver"] for row in csv.DictReader(file)}
    assert "`@b` \uffff. ``" in (report / "summary.md").read_text()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: '{"name": "a package"}', "not everybit's results"),
        (lambda text: "<html>", "not everybit's results"),
        (lambda text: text.replace('"schema": 1', '"schema": 2').replace("fails", "x"), "newer"),
        (lambda text: text.replace('"verdict":"fails"', '"verdict":"fine"'), "unknown verdict"),
        (lambda text: text.replace('"correct":1879', '"correct":-1'), "not a count"),
        (lambda text: text.replace('"max_steps":0', '"max_steps":1e30'), "not an integer"),
        (lambda text: "[" * 100_000, "nests"),
    ],
)
def test_bad_results_are_refused_with_the_cause(everybit, tmp_path, damage, cause):
    (tmp_path / "bad.json").write_text(damage((SAVED / "schema-1.json").read_text()))
    for command in (["report"], ["compare"], ["run", "--plugin", FAULTY, "--baseline"]):
        run = everybit(*command, "bad.json")
        assert run.status == 2 and "bad.json" in run.err and cause in run.err


def is_kept(old, new):
    """An object may gain keys."""
    if isinstance(old, dict):
        return all(key in new and is_kept(value, new[key]) for key, value in old.items())
    return old == new


def test_saved_results_and_waivers_open_whole(everybit):
    saved = json.loads((SAVED / "schema-1.json").read_text())
    run = everybit("report", SAVED / "schema-1.json")
    assert run.status == saved["exit_status"]
    for old, new in zip(saved["checks"], run.checks, strict=True):
        assert is_kept(old, new)
    assert (
        everybit("report", SAVED / "schema-1.json", "--waivers", SAVED / "waivers.toml").status == 0
    )
    assert len(everybit("report", ROOT / "examples/h100").checks) == 516
